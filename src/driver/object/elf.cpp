#include "driver/object/elf.h"

#include <cstring>

#include "driver/system/error.h"

namespace jumar::driver::elf {
namespace {

// Tables that hold symbol indices in a form of LLVM's own. Both are only hints to the linker.
constexpr uint32_t kAddressSignificance = 0x6FFF4C03;
constexpr uint32_t kCallGraphProfile = 0x6FFF4C09;

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) fail("the compiler wrote a damaged object file");
  return bytes.substr(offset, size);
}

template <class Record>
std::vector<Record> unpack(std::string_view bytes) {
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
  return records;
}

template <class Record>
std::string_view pack(const std::vector<Record>& records) {
  return {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record)};
}

std::string name_at(std::string_view table, uint32_t offset) {
  const std::string_view rest = slice(table, offset, table.size() - offset);
  return std::string(rest.substr(0, rest.find('\0')));
}

class Writer {
 public:
  explicit Writer(const Object& object)
      : object_(object), section_index_(object.sections.size()), symbol_index_(object.symbols.size()) {}

  std::string run() {
    number_sections();
    collect_symbols();
    for (uint32_t i = 0; i < object_.sections.size(); ++i)
      if (section_index_[i] != 0) write_section(i);
    place(kSymbolTable,
          {add_name(".symtab"), SHT_SYMTAB, 0, 0, 0, 0, kNameTable, first_global_, 8, sizeof(Elf64_Sym)},
          pack(symbols_));
    const uint32_t own_name = add_name(".strtab");
    place(kNameTable, {own_name, SHT_STRTAB, 0, 0, 0, 0, 0, 0, 1, 0}, names_);

    Elf64_Ehdr header = object_.header;
    header.e_shoff = align(8);
    header.e_shnum = headers_.size();
    header.e_shstrndx = kNameTable;
    file_ += pack(headers_);
    std::memcpy(file_.data(), &header, sizeof(header));
    return std::move(file_);
  }

 private:
  static constexpr uint32_t kNameTable = 1, kSymbolTable = 2;

  // A section's relocations come right after it.
  void number_sections() {
    uint32_t next = kSymbolTable + 1;
    for (uint32_t i = 0; i < object_.sections.size(); ++i) {
      if (object_.sections[i].type == SHT_NULL) continue;
      section_index_[i] = next;
      next += object_.sections[i].relocations.empty() ? 1 : 2;
    }
    if (next >= SHN_LORESERVE) fail("the file needs {} sections, over the limit of 65,279: split it", next);
    headers_.resize(next);
  }

  void collect_symbols() {
    std::vector<bool> used(object_.symbols.size());
    for (const Section& section : object_.sections)
      if (section.type != SHT_NULL)
        for (const Relocation& relocation : section.relocations) used[relocation.symbol] = true;
    for (const bool local : {true, false}) {
      first_global_ = symbols_.size();
      for (uint32_t i = 1; i < object_.symbols.size(); ++i) {
        const Symbol& symbol = object_.symbols[i];
        const bool present =
            symbol.is_in_section() ? section_index_[symbol.section] != 0 : symbol.is_defined();
        if ((symbol.binding == STB_LOCAL) != local || !(present || used[i])) continue;
        const uint16_t section = symbol.section == Symbol::kAbsolute ? SHN_ABS
                                 : symbol.section == Symbol::kCommon ? SHN_COMMON
                                                                     : section_index_[symbol.section];
        symbol_index_[i] = symbols_.size();
        symbols_.push_back({add_name(symbol.name),
                            static_cast<uint8_t>(ELF64_ST_INFO(symbol.binding, symbol.type)), symbol.other,
                            section, symbol.value, symbol.size});
      }
    }
  }

  void write_section(uint32_t old_index) {
    const Section& section = object_.sections[old_index];
    const uint32_t index = section_index_[old_index];
    Elf64_Shdr header{add_name(section.name), section.type, section.flags};
    header.sh_link = section_index_[section.linked];
    header.sh_addralign = section.alignment;
    header.sh_entsize = section.entry_size;
    if (section.type == SHT_GROUP) return write_group(index, header, section);
    place(index, header, section.bytes);
    if (section.type == SHT_NOBITS) headers_[index].sh_size = section.zero_bytes;
    if (section.relocations.empty()) return;

    std::vector<Elf64_Rela> records;
    records.reserve(section.relocations.size());
    for (const Relocation& entry : section.relocations)
      records.push_back({entry.offset, ELF64_R_INFO(symbol_index_[entry.symbol], entry.type), entry.addend});
    place(index + 1,
          {add_name(".rela" + section.name), SHT_RELA, SHF_INFO_LINK | (section.flags & SHF_GROUP), 0, 0, 0,
           kSymbolTable, index, 8, sizeof(Elf64_Rela)},
          pack(records));
  }

  void write_group(uint32_t index, Elf64_Shdr header, const Section& group) {
    std::vector<uint32_t> words = unpack<uint32_t>(slice(group.bytes, 0, sizeof(uint32_t)));
    for (const uint32_t member : group.members) {
      if (section_index_[member] == 0) continue;
      words.push_back(section_index_[member]);
      if (!object_.sections[member].relocations.empty()) words.push_back(section_index_[member] + 1);
    }
    header.sh_link = kSymbolTable;
    header.sh_info = symbol_index_[group.signature];
    place(index, header, pack(words));
  }

  void place(uint32_t index, Elf64_Shdr header, std::string_view bytes) {
    header.sh_offset = align(std::max<uint64_t>(header.sh_addralign, 1));
    header.sh_size = bytes.size();
    headers_[index] = header;
    file_ += bytes;
  }

  uint64_t align(uint64_t alignment) {
    file_.resize((file_.size() + alignment - 1) / alignment * alignment);
    return file_.size();
  }

  uint32_t add_name(const std::string& name) {
    if (name.empty()) return 0;
    const uint32_t offset = names_.size();
    names_.append(name.c_str(), name.size() + 1);
    return offset;
  }

  const Object& object_;
  std::vector<uint32_t> section_index_, symbol_index_;
  std::vector<Elf64_Shdr> headers_;
  std::vector<Elf64_Sym> symbols_{1};
  uint32_t first_global_ = 0;
  std::string names_ = std::string(1, '\0');
  std::string file_ = std::string(sizeof(Elf64_Ehdr), '\0');
};

}  // namespace

uint32_t Object::add(Section section) {
  sections.push_back(std::move(section));
  return sections.size() - 1;
}

uint32_t Object::add(Symbol symbol) {
  symbols.push_back(std::move(symbol));
  return symbols.size() - 1;
}

uint32_t Object::find(std::string_view name) const {
  for (uint32_t i = 1; i < symbols.size(); ++i)
    if (symbols[i].name == name) return i;
  return 0;
}

Object read(std::string_view bytes) {
  if (!bytes.starts_with("\177ELF\2\1")) fail("the compiler wrote something other than a 64-bit ELF object");
  Object object{unpack<Elf64_Ehdr>(slice(bytes, 0, sizeof(Elf64_Ehdr)))[0]};
  if (object.header.e_shnum == 0) fail("the file needs over 65,279 sections: split it");
  const auto headers =
      unpack<Elf64_Shdr>(slice(bytes, object.header.e_shoff, object.header.e_shnum * sizeof(Elf64_Shdr)));
  const auto contents = [&](uint32_t index) {
    const Elf64_Shdr& header = headers.at(index);
    return header.sh_type == SHT_NOBITS ? "" : slice(bytes, header.sh_offset, header.sh_size);
  };

  object.sections.resize(headers.size());
  for (uint32_t i = 1; i < headers.size(); ++i) {
    const Elf64_Shdr& header = headers[i];
    if (header.sh_type == SHT_SYMTAB) {
      for (const Elf64_Sym& entry : unpack<Elf64_Sym>(contents(i))) {
        const uint32_t section = entry.st_shndx == SHN_ABS      ? Symbol::kAbsolute
                                 : entry.st_shndx == SHN_COMMON ? Symbol::kCommon
                                                                : entry.st_shndx;
        object.add(Symbol{name_at(contents(header.sh_link), entry.st_name),
                          static_cast<uint8_t>(ELF64_ST_BIND(entry.st_info)),
                          static_cast<uint8_t>(ELF64_ST_TYPE(entry.st_info)), section, entry.st_value,
                          entry.st_size, entry.st_other});
      }
    } else if (header.sh_type == SHT_RELA) {
      for (const Elf64_Rela& entry : unpack<Elf64_Rela>(contents(i)))
        object.sections.at(header.sh_info)
            .relocations.push_back({entry.r_offset, static_cast<uint32_t>(ELF64_R_TYPE(entry.r_info)),
                                    static_cast<uint32_t>(ELF64_R_SYM(entry.r_info)), entry.r_addend});
    } else if (header.sh_type != SHT_STRTAB && header.sh_type != kAddressSignificance &&
               header.sh_type != kCallGraphProfile) {
      Section& section = object.sections[i];
      section.name = name_at(contents(object.header.e_shstrndx), header.sh_name);
      section.type = header.sh_type;
      section.flags = header.sh_flags;
      section.alignment = header.sh_addralign;
      section.entry_size = header.sh_entsize;
      section.bytes = contents(i);
      section.zero_bytes = header.sh_size;
      if ((header.sh_flags & SHF_LINK_ORDER) != 0) section.linked = header.sh_link;
      if (header.sh_type != SHT_GROUP) continue;
      section.signature = header.sh_info;
      section.members = unpack<uint32_t>(contents(i).substr(sizeof(uint32_t)));
    }
  }
  return object;
}

std::string write(const Object& object) { return Writer(object).run(); }

}  // namespace jumar::driver::elf
