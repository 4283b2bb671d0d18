#include "report/debug_info.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.h"

namespace jumar::report {
namespace {

const link_map* object_holding(uintptr_t address) {
  Dl_info info;
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(address), &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return object;
}

// The linker leaves the ranges of discarded functions at address 0 or 1.
bool covers(Dwarf_Die& die, Dwarf_Addr address) {
  Dwarf_Addr base = 0, begin = 0, end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &begin, &end)) > 0;)
    if (begin > 1 && begin <= address && address < end) return true;
  return false;
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

std::string text_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text ? text : "";
}

std::string function_name(Dwarf_Die& die) {
  const std::string name = text_of(die, DW_AT_name);
  return name.starts_with("operator") ? name : name.substr(0, name.find('<'));
}

void for_each_child(Dwarf_Die& parent, const auto& visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return;
  do visit(child);
  while (dwarf_siblingof(&child, &child) == 0);
}

// The function that holds the address, then the ones inlined into it there.
void find_functions(Dwarf_Die& scope, Dwarf_Addr address, std::vector<Dwarf_Die>& found) {
  const size_t depth = found.size();
  for_each_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (found.size() > depth || (tag != DW_TAG_namespace && !covers(child, address))) return;
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) found.push_back(child);
    find_functions(child, address, found);
  });
}

}  // namespace

// One executable or shared library.
class DebugInfo::Module {
 public:
  explicit Module(const char* path)
      : descriptor_(open(path, O_RDONLY | O_CLOEXEC)),
        dwarf_(descriptor_ < 0 ? nullptr : dwarf_begin(descriptor_, DWARF_C_READ)) {
    // clang writes no address index, so the units are searched one by one.
    Dwarf_CU* unit = nullptr;
    Dwarf_Die die;
    while (dwarf_ && dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &die, nullptr) == 0)
      units_.push_back({die, text_of(die, DW_AT_comp_dir)});
  }
  Module(const Module&) = delete;
  ~Module() {
    dwarf_end(dwarf_);
    if (descriptor_ >= 0) close(descriptor_);
  }

  std::vector<Position> frames_at(Dwarf_Addr address) {
    const auto unit = std::ranges::find_if(units_, [&](Unit& other) { return covers(other.die, address); });
    Dwarf_Line* const row = unit == units_.end() ? nullptr : dwarf_getsrc_die(&unit->die, address);
    if (!row) return {};
    unit->used = true;
    std::vector<Dwarf_Die> functions;
    find_functions(unit->die, address, functions);
    std::vector<Position> frames = {position_of(*unit, row)};
    for (auto function = functions.rbegin(); function != functions.rend(); ++function) {
      frames.back().function = function_name(*function);
      if (dwarf_tag(&*function) == DW_TAG_inlined_subroutine) frames.push_back(call_of(*unit, *function));
    }
    return frames;
  }

  void add_compiled_lines(const std::string& file, std::set<uint32_t>& lines) {
    for (Unit& unit : units_) {
      if (!unit.used) continue;
      if (unit.lines.empty()) index_lines(unit);
      lines.insert(unit.lines[file].begin(), unit.lines[file].end());
    }
  }

  void add_compiled_files(std::set<std::string>& paths) {
    for (Unit& unit : units_) {
      Dwarf_Files* files = nullptr;
      size_t count = 0;
      dwarf_getsrcfiles(&unit.die, &files, &count);
      for (size_t index = 0; index < count; ++index)
        paths.insert(path_of(unit, dwarf_filesrc(files, index, nullptr, nullptr)));
    }
  }

 private:
  struct Unit {
    Dwarf_Die die;
    std::string folder;
    bool used = false;
    std::map<const char*, std::string> paths;
    std::map<std::string, std::set<uint32_t>> lines;
  };

  static const std::string& path_of(Unit& unit, const char* name) {
    const auto [entry, added] = unit.paths.try_emplace(name);
    if (!added || !name) return entry->second;
    // The driver compiles as if in `/`, so a relative #line directive is looked up from here instead.
    std::filesystem::path stated = std::filesystem::path(unit.folder) / name;
    // The driver's overlay takes `..` by the letter, even behind a link.
    if (std::error_code error; !exists(stated, error) && exists(stated.lexically_normal(), error))
      stated = stated.lexically_normal();
    std::error_code ignored;
    const bool nearby =
        unit.folder == "/" && !exists(stated, ignored) && exists(stated.relative_path(), ignored);
    entry->second = base::absolute_path(nearby ? stated.relative_path() : stated);
    return entry->second;
  }

  static Position position_of(Unit& unit, Dwarf_Line* row) {
    int line = 0, column = 0;
    dwarf_lineno(row, &line);
    dwarf_linecol(row, &column);
    return {path_of(unit, dwarf_linesrc(row, nullptr, nullptr)), static_cast<uint32_t>(line),
            static_cast<uint32_t>(column)};
  }

  static Position call_of(Unit& unit, Dwarf_Die& inlined) {
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&unit.die, &files, nullptr);
    return {path_of(unit, dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr)),
            static_cast<uint32_t>(number_of(inlined, DW_AT_call_line)),
            static_cast<uint32_t>(number_of(inlined, DW_AT_call_column))};
  }

  // A line that only calls an inlined function has no row of its own.
  static void index_calls(Unit& unit, Dwarf_Die& scope) {
    for_each_child(scope, [&](Dwarf_Die& child) {
      if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
        const Position call = call_of(unit, child);
        unit.lines[call.file].insert(call.line);
      }
      index_calls(unit, child);
    });
  }

  static void index_lines(Unit& unit) {
    Dwarf_Lines* rows = nullptr;
    size_t count = 0;
    dwarf_getsrclines(&unit.die, &rows, &count);
    for (size_t index = 0; index < count; ++index) {
      const Position at = position_of(unit, dwarf_onesrcline(rows, index));
      unit.lines[at.file].insert(at.line);
    }
    index_calls(unit, unit.die);
  }

  int descriptor_;
  Dwarf* dwarf_;
  std::vector<Unit> units_;
};

DebugInfo::DebugInfo() = default;
DebugInfo::~DebugInfo() = default;

const std::vector<Position>& DebugInfo::frames_at(uintptr_t return_address) {
  static const link_map* const libjumar = object_holding(reinterpret_cast<uintptr_t>(&object_holding));
  const auto [entry, added] = frames_.try_emplace(return_address);
  const link_map* const object = added ? object_holding(return_address - 1) : nullptr;
  if (object && object != libjumar) {
    std::unique_ptr<Module>& module = modules_[object->l_addr];
    if (!module) module = std::make_unique<Module>(*object->l_name ? object->l_name : "/proc/self/exe");
    entry->second = module->frames_at(return_address - 1 - object->l_addr);
  }
  return entry->second;
}

std::set<uint32_t> DebugInfo::compiled_lines(const std::string& file) {
  std::set<uint32_t> lines;
  for (const auto& [address, module] : modules_) module->add_compiled_lines(file, lines);
  return lines;
}

std::set<std::string> DebugInfo::compiled_files() {
  std::set<std::string> files;
  for (const auto& [address, module] : modules_) module->add_compiled_files(files);
  return files;
}

}  // namespace jumar::report
