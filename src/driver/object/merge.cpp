#include "driver/object/merge.h"

#include <cstddef>
#include <map>

#include "arch/soc.h"
#include "driver/system/error.h"
#include "driver/system/text.h"

namespace jumar::driver {
namespace {

using elf::Object;
using elf::Relocation;
using elf::Section;
using elf::Symbol;

// A few instructions, and the relocations that make them refer to one symbol.
struct Snippet {
  std::string_view bytes;
  std::vector<Relocation> relocations;

  uint64_t write(Section& section, uint64_t offset, uint32_t symbol) const {
    section.bytes.replace(offset, bytes.size(), bytes);
    for (const Relocation& entry : relocations)
      section.relocations.push_back({offset + entry.offset, entry.type, symbol, entry.addend});
    return offset + bytes.size();
  }
};

struct Processor {
  uint32_t pointer_relocation;
  Snippet load_table;  // into a register that carries no argument
  Snippet jump;
};

Processor processor_of(const Object& object) {
  using namespace std::string_view_literals;
  if (object.header.e_machine == EM_X86_64)
    return {R_X86_64_64,
            {"\x4C\x8D\x1D\0\0\0\0"sv, {{3, R_X86_64_PC32, 0, -4}}},  // lea r11
            {"\xE9\0\0\0\0"sv, {{1, R_X86_64_PLT32, 0, -4}}}};        // jmp
  if (object.header.e_machine == EM_AARCH64)
    return {R_AARCH64_ABS64,
            {"\x09\0\0\x90\x29\x01\0\x91"sv,  // adrp x9; add x9, x9
             {{0, R_AARCH64_ADR_PREL_PG_HI21, 0}, {4, R_AARCH64_ADD_ABS_LO12_NC, 0}}},
            {"\0\0\0\x14"sv, {{0, R_AARCH64_JUMP26, 0}}}};  // b
  fail("Jumar builds programs for x86-64 and aarch64 only");
}

// With names of their own for the hooks, programs can still be built with the real sanitizers.
std::string with_hooks_renamed(const std::string& name) {
  if (name == "__sanitizer_cov_trace_pc") return "jumar_hook_step";
  for (const std::string_view prefix : {"__tsan_", "__ubsan_handle_"})
    if (name.starts_with(prefix)) return "jumar_hook_" + name.substr(prefix.size());
  return name;
}

// The symbols of a kernel's code and of its abi::Calls in one pass, or 0 where it has none.
struct Body {
  uint32_t code = 0;
  uint32_t calls = 0;
};

class Merger {
 public:
  Merger(Object host, const MergeOptions& options)
      : object_(std::move(host)), options_(options), processor_(processor_of(object_)) {
    for (uint32_t i = 1; i < object_.symbols.size(); ++i)
      if (object_.symbols[i].binding != STB_LOCAL) globals_[object_.symbols[i].name] = i;
    for (Section& section : object_.sections)
      if (section.name == "__patchable_function_entries") section = {};
    // Debug information and unwind tables still refer to dropped code. Linkers know how to forget it.
    dropped_ = object_.add(Section{".jumar.dropped", SHT_PROGBITS, SHF_EXCLUDE});
  }

  // Returns each kernel's body.
  std::vector<Body> add_pass(const Object& pass, const std::vector<Kernel>& kernels, const char* suffix) {
    std::vector<uint32_t> bodies;
    for (const Kernel& kernel : kernels) {
      const uint32_t symbol = pass.find(kernel.symbol);
      bodies.push_back(pass.symbols[symbol].is_defined() ? symbol : 0);
    }
    std::vector<uint32_t> roots = bodies;
    for (uint32_t i = 1; i < pass.symbols.size(); ++i)
      if (is_exported(pass.symbols[i])) roots.push_back(i);

    const uint32_t first_added = object_.sections.size();
    const std::vector<uint32_t> sections = copy_sections(pass, reachable_sections(pass, roots));
    const std::vector<uint32_t> symbols = copy_symbols(pass, sections, suffix);
    for (uint32_t i = first_added, end = object_.sections.size(); i < end; ++i) {
      std::vector<Relocation> relocations = std::move(object_.sections[i].relocations);
      for (Relocation& entry : relocations) {
        const Symbol& target = pass.symbols[entry.symbol];
        const bool leaves_file = is_imported(target) && is_call(entry);
        entry.symbol = leaves_file ? device_function(target.name, suffix) : symbols[entry.symbol];
      }
      object_.sections[i].relocations = std::move(relocations);
    }
    std::map<uint32_t, uint32_t> calls;
    for (const uint32_t root : roots)
      if (options_.separate_device_code && root != 0 && !calls.contains(root))
        calls[root] = add_calls(pass, root, suffix);
    std::vector<Body> added;
    added.reserve(bodies.size());
    for (const uint32_t body : bodies) added.push_back({symbols[body], calls[body]});
    return added;
  }

  void redirect(const Kernel& kernel, const Passes& passes, Body cube, Body vector) {
    struct Record {
      uint64_t table[3];
      abi::KernelInfo info;
    };
    const arch::Reach reach = reach_of(kernel, passes);
    const std::vector<abi::KeyedType> keyed = reach.keyed_types();
    const bool is_open = !kernel.qualifier && !reach.default_type();
    const Record record{{},
                        {.arch = static_cast<uint32_t>(options_.arch),
                         .type = kernel.qualifier.value_or(reach.type(options_.arch)),
                         .auto_sync = options_.auto_sync,
                         .simt = options_.simt,
                         .flushes = reach.flushes(),
                         .calls_simt = reach.calls_simt(),
                         .keyed_count = static_cast<uint32_t>(keyed.size()),
                         .only_keyed = !keyed.empty() && is_open,
                         .type_is_open = is_open}};
    Section data{".data.rel.ro.jumar", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, alignof(Record)};
    data.bytes.assign(reinterpret_cast<const char*>(&record), sizeof(record));
    for (const auto& [key, type] : keyed) {
      // As words, so that no padding reaches the object.
      const uint64_t words[] = {key, static_cast<uint64_t>(type)};
      static_assert(sizeof(words) == sizeof(abi::KeyedType));
      data.bytes.append(reinterpret_cast<const char*>(words), sizeof(words));
    }
    const auto symbol_at = static_cast<int64_t>(data.bytes.size());
    data.bytes.append(kernel.symbol.c_str(), kernel.symbol.size() + 1);
    const uint32_t section = object_.add(std::move(data));
    const uint32_t table = object_.add(Symbol{kernel.symbol + ".table", STB_LOCAL, STT_OBJECT, section});

    const uint32_t pointer = processor_.pointer_relocation, absent = object_.find("jumar_absent_body");
    object_.sections[section].relocations = {
        {0, pointer, table, offsetof(Record, info)},
        {8, pointer, cube.code != 0 ? cube.code : absent},
        {16, pointer, vector.code != 0 ? vector.code : absent},
        {offsetof(Record, info.symbol), pointer, table, symbol_at},
        {offsetof(Record, info.keyed_types), pointer, table, sizeof(Record)},
    };
    std::vector<Relocation>& links = object_.sections[section].relocations;
    if (cube.calls != 0) links.push_back({offsetof(Record, info.cube_calls), pointer, cube.calls});
    if (vector.calls != 0) links.push_back({offsetof(Record, info.vector_calls), pointer, vector.calls});
    Section& code = object_.sections[kernel.section];
    processor_.jump.write(code, processor_.load_table.write(code, kernel.offset, table),
                          object_.find("jumar_dispatch"));
  }

  Object take() { return std::move(object_); }

 private:
  bool is_exported(const Symbol& symbol) const {
    return options_.separate_device_code && symbol.binding == STB_GLOBAL && symbol.type == STT_FUNC &&
           symbol.is_defined();
  }

  bool is_imported(const Symbol& symbol) const {
    return options_.separate_device_code && !symbol.is_defined() &&
           !starts_with_any(symbol.name, {"__", arch::Reach::kOwnPrefix});
  }

  // Returns the symbol of the function's abi::Calls. Its callees and its names follow it.
  uint32_t add_calls(const Object& pass, uint32_t function, const std::string& suffix) {
    const uint32_t pointer = processor_.pointer_relocation;
    Section data{".data.rel.ro.jumar", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, alignof(abi::Calls)};
    std::string names;
    uint64_t end = sizeof(abi::Calls);
    for (const uint32_t index : reached_symbols(pass, function)) {
      const Symbol& symbol = pass.symbols[index];
      if (symbol.name.starts_with(arch::Reach::kOwnPrefix)) names.append(symbol.name).push_back('\0');
      if (!is_imported(symbol)) continue;
      data.relocations.push_back({end, pointer, global(Symbol{symbol.name + suffix + ".calls", STB_WEAK})});
      end += sizeof(abi::Calls*);
    }
    const abi::Calls header{.callee_count = data.relocations.size()};
    data.bytes.assign(reinterpret_cast<const char*>(&header), sizeof(header)).resize(end);
    data.bytes.append(names.c_str(), names.size() + 1);

    const uint32_t section = object_.add(std::move(data));
    Symbol symbol{pass.symbols[function].name + suffix + ".calls", STB_LOCAL, STT_OBJECT, section};
    const uint32_t local = object_.add(symbol);
    std::vector<Relocation>& links = object_.sections[section].relocations;
    links.push_back({offsetof(abi::Calls, names), pointer, local, static_cast<int64_t>(end)});
    links.push_back({offsetof(abi::Calls, callees), pointer, local, sizeof(header)});
    symbol.binding = STB_WEAK;
    symbol.other = pass.symbols[function].other;
    if (is_exported(pass.symbols[function])) global(symbol);
    return local;
  }

  bool is_call(const Relocation& entry) const {
    return entry.type == processor_.jump.relocations[0].type ||
           (object_.header.e_machine == EM_AARCH64 && entry.type == R_AARCH64_CALL26);
  }

  std::vector<uint32_t> copy_sections(const Object& pass, const std::vector<bool>& reachable) {
    std::vector<uint32_t> copies(pass.sections.size(), dropped_);
    for (uint32_t i = 1; i < pass.sections.size(); ++i) {
      Section section = pass.sections[i];
      if (!reachable[i] && !starts_with_any(section.name, {".debug_", ".eh_frame"})) continue;
      section.flags &= ~uint64_t{SHF_GROUP};
      copies[i] = object_.add(std::move(section));
    }
    return copies;
  }

  std::vector<uint32_t> copy_symbols(const Object& pass, const std::vector<uint32_t>& sections,
                                     const char* suffix) {
    std::vector<uint32_t> copies(pass.symbols.size());
    const uint32_t nowhere = object_.add(Symbol{"", STB_LOCAL, STT_SECTION, dropped_});
    for (uint32_t i = 1; i < pass.symbols.size(); ++i) {
      Symbol symbol = pass.symbols[i];
      if (!symbol.is_in_section()) {
        symbol.name = with_hooks_renamed(symbol.name);
        if (symbol.binding != STB_LOCAL) copies[i] = global(symbol);
      } else if (sections[symbol.section] == dropped_) {
        copies[i] = nowhere;
      } else if (is_shared_variable(pass, symbol)) {
        copies[i] = globals_[symbol.name];
      } else {
        const bool exported = is_exported(symbol);
        symbol.section = sections[symbol.section];
        if (symbol.type == STT_FUNC) symbol.name += suffix;
        if (!exported) symbol.binding = STB_LOCAL;
        copies[i] = exported ? global(symbol) : object_.add(symbol);
      }
    }
    return copies;
  }

  // A global variable is one for all passes, and the host pass initialises it.
  bool is_shared_variable(const Object& pass, const Symbol& symbol) const {
    const auto host = globals_.find(symbol.name);
    return symbol.binding != STB_LOCAL && host != globals_.end() &&
           object_.symbols[host->second].is_defined() && object_.symbols[host->second].size == symbol.size &&
           starts_with_any(pass.sections[symbol.section].name, {".bss", ".data", ".tbss", ".tdata"}) &&
           !pass.sections[symbol.section].name.starts_with(".data.rel.ro");
  }

  uint32_t global(const Symbol& symbol) {
    const auto [entry, added] = globals_.try_emplace(symbol.name, object_.symbols.size());
    if (added) object_.add(symbol);
    return entry->second;
  }

  // A call that leaves the file goes to the same pass of the file that defines the function. If that has no
  // such pass, as libc has not, the weak definition made here goes on to the plain name.
  uint32_t device_function(const std::string& name, const char* suffix) {
    if (const auto known = globals_.find(name + suffix); known != globals_.end()) return known->second;
    Section code{".text.jumar_fallback", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 4};
    processor_.jump.write(code, 0, globals_.at(name));
    return global(Symbol{name + suffix, STB_WEAK, STT_FUNC, object_.add(std::move(code))});
  }

  Object object_;
  MergeOptions options_;
  Processor processor_;
  std::map<std::string, uint32_t> globals_;
  uint32_t dropped_ = 0;
};

}  // namespace

Object merge(Passes passes, const MergeOptions& options) {
  const std::vector<Kernel> kernels = find_kernels(passes.host);
  Merger merger(std::move(passes.host), options);
  std::vector<Body> cube(kernels.size()), vector(kernels.size());
  if (passes.cube) cube = merger.add_pass(*passes.cube, kernels, ".aic");
  if (passes.vector) vector = merger.add_pass(*passes.vector, kernels, ".aiv");
  if (arch::architecture(options.arch).coupled)
    for (size_t i = 0; i < kernels.size(); ++i) cube[i].code = vector[i].code;
  for (size_t i = 0; i < kernels.size(); ++i) merger.redirect(kernels[i], passes, cube[i], vector[i]);
  return merger.take();
}

}  // namespace jumar::driver
