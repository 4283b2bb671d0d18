#include "driver/object/kernels.h"

#include <cxxabi.h>

#include <algorithm>

#include "driver/system/error.h"

namespace jumar::driver {
namespace {

using abi::KernelType;

// This follows the macros of include/jumar/language/kernel.h.
constexpr std::string_view kQualifierSection = ".text.jumar.";

std::string demangled(const std::string& symbol) {
  char* text = ::abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  std::string name = text != nullptr && symbol.starts_with("_Z") ? text : symbol;
  std::free(text);
  return name;
}

std::optional<KernelType> qualifier_of(const std::string& symbol, std::string_view section) {
  if (!section.starts_with(kQualifierSection)) return std::nullopt;
  const std::string_view qualifier = section.substr(kQualifierSection.size());
  constexpr std::pair<std::string_view, KernelType> kQualifiers[] = {
      {"vector", KernelType::VectorOnly}, {"cube", KernelType::CubeOnly}, {"mix_0_1", KernelType::Mix01},
      {"mix_1_0", KernelType::Mix10},     {"mix_1_1", KernelType::Mix11}, {"mix_1_2", KernelType::Mix12}};
  for (const auto& [name, type] : kQualifiers)
    if (name == qualifier) return type;
  fail("the ratio in the __mix__ of `{}` must be written (1, 2), (1, 1), (1, 0) or (0, 1)",
       demangled(symbol));
}

}  // namespace

std::vector<bool> reachable_sections(const elf::Object& object, std::vector<uint32_t> symbols) {
  std::vector<bool> reachable(object.sections.size());
  while (!symbols.empty()) {
    const elf::Symbol& symbol = object.symbols[symbols.back()];
    symbols.pop_back();
    if (!symbol.is_in_section() || reachable[symbol.section]) continue;
    reachable[symbol.section] = true;
    for (const elf::Relocation& relocation : object.sections[symbol.section].relocations)
      symbols.push_back(relocation.symbol);
  }
  return reachable;
}

// __global__ asks for a patchable entry, and clang lists every such entry in a section.
std::vector<Kernel> find_kernels(const elf::Object& host) {
  std::vector<Kernel> kernels;
  for (const elf::Section& list : host.sections) {
    if (list.name != "__patchable_function_entries") continue;
    for (const elf::Relocation& entry : list.relocations) {
      const uint32_t section = host.symbols[entry.symbol].section;
      const uint64_t offset = host.symbols[entry.symbol].value + entry.addend;
      // A branch-protection instruction may come before the room.
      const auto holds_entry = [&](const elf::Symbol& symbol) {
        return symbol.type == STT_FUNC && symbol.section == section && offset - symbol.value < symbol.size &&
               !symbol.name.starts_with(".L");
      };
      const auto function = std::find_if(host.symbols.begin(), host.symbols.end(), holds_entry);
      if (function != host.symbols.end())
        kernels.push_back(
            {function->name, section, offset, qualifier_of(function->name, host.sections[section].name)});
    }
  }
  return kernels;
}

std::set<uint32_t> reached_symbols(const elf::Object& object, uint32_t root) {
  std::set<uint32_t> symbols;
  const std::vector<bool> reachable = reachable_sections(object, {root});
  for (size_t i = 0; i < reachable.size(); ++i)
    if (reachable[i])
      for (const elf::Relocation& relocation : object.sections[i].relocations)
        symbols.insert(relocation.symbol);
  return symbols;
}

arch::Reach reach_of(const Kernel& kernel, const Passes& passes) {
  const auto names_in = [&](const std::optional<elf::Object>& pass) {
    arch::Reach::Names names;
    if (pass)
      for (const uint32_t symbol : reached_symbols(*pass, pass->find(kernel.symbol)))
        names.insert(pass->symbols[symbol].name);
    return names;
  };
  return {names_in(passes.cube), names_in(passes.vector)};
}

bool runs_on_cube(KernelType type) { return type != KernelType::VectorOnly && type != KernelType::Mix01; }
bool runs_on_vector(KernelType type) { return type != KernelType::CubeOnly && type != KernelType::Mix10; }

}  // namespace jumar::driver
