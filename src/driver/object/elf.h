// A relocatable ELF object as plain data that can be edited and written back. 64-bit, little-endian, RELA.
#pragma once

#include <elf.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jumar::driver::elf {

struct Relocation {
  uint64_t offset;
  uint32_t type;
  uint32_t symbol;
  int64_t addend = 0;
};

struct Section {
  std::string name;
  uint32_t type = SHT_NULL;  // SHT_NULL leaves the section out of the file
  uint64_t flags = 0;
  uint64_t alignment = 1;
  uint64_t entry_size = 0;
  std::string bytes;
  uint64_t zero_bytes = 0;  // the size of an SHT_NOBITS section
  std::vector<Relocation> relocations;
  uint32_t linked = 0;            // the section that SHF_LINK_ORDER follows
  uint32_t signature = 0;         // SHT_GROUP: the symbol that names the group
  std::vector<uint32_t> members;  // SHT_GROUP
};

struct Symbol {
  static constexpr uint32_t kAbsolute = UINT32_MAX;
  static constexpr uint32_t kCommon = UINT32_MAX - 1;

  std::string name;
  uint8_t binding = STB_LOCAL;
  uint8_t type = STT_NOTYPE;
  uint32_t section = SHN_UNDEF;
  uint64_t value = 0;
  uint64_t size = 0;
  uint8_t other = STV_DEFAULT;

  bool is_defined() const { return section != SHN_UNDEF; }
  bool is_in_section() const { return is_defined() && section < kCommon; }
};

// Sections and symbols refer to one another by index; both lists start with a null entry.
struct Object {
  Elf64_Ehdr header{};
  std::vector<Section> sections;
  std::vector<Symbol> symbols;

  uint32_t add(Section section);
  uint32_t add(Symbol symbol);
  // The index of the first symbol of that name, or 0.
  uint32_t find(std::string_view name) const;
};

// The tables of symbols, names and relocations are unpacked, and leave SHT_NULL sections behind.
Object read(std::string_view bytes);

// Undefined symbols that nothing refers to are left out.
std::string write(const Object& object);

}  // namespace jumar::driver::elf
