#include "driver/object/kernels.h"

#include <cxxabi.h>

#include <algorithm>
#include <set>

#include "arch/soc.h"
#include "driver/system/error.h"
#include "driver/system/text.h"

namespace jumar::driver {
namespace {

using abi::KernelType;
using Names = std::set<std::string_view>;

// These follow the macros and markers of include/jumar/language/kernel.h.
constexpr std::string_view kQualifierSection = ".text.jumar.";
constexpr std::string_view kDefaultTypeMarker = "_ZN5jumar8language12default_typeILj";
constexpr std::string_view kKeyedTypeMarker = "_ZN5jumar8language10keyed_typeILj";
constexpr std::string_view kAnyEntry = "_ZN5jumar3abi";
constexpr std::string_view kVectorEntry = "_ZN5jumar3abi6vector";
constexpr std::string_view kCubeEntry = "_ZN5jumar3abi4cube";
constexpr std::string_view kSimtEntry = "_ZN5jumar3abi6vector4simt";
constexpr std::string_view kFlushEntry = "_ZN5jumar3abi21invalidate_data_cache";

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

// The functions and variables that the kernel can reach in one pass.
Names reached_by(const Kernel& kernel, const std::optional<elf::Object>& pass) {
  Names names;
  const uint32_t root = pass ? pass->find(kernel.symbol) : 0;
  if (root == 0) return names;
  const std::vector<bool> reachable = reachable_sections(*pass, {root});
  for (size_t i = 0; i < reachable.size(); ++i)
    if (reachable[i])
      for (const elf::Relocation& relocation : pass->sections[i].relocations)
        names.insert(pass->symbols[relocation.symbol].name);
  return names;
}

std::optional<std::string_view> first_with_prefix(const Names& names, std::string_view prefix) {
  const auto found = names.lower_bound(prefix);
  if (found == names.end() || !found->starts_with(prefix)) return std::nullopt;
  return *found;
}

// Copies and flags suit either core. They are the vector cores' own work if the kernel keeps its cube work
// from those cores.
bool has_vector_part(const Names& cube, const Names& vector) {
  if (first_with_prefix(vector, kVectorEntry)) return true;
  const auto is_kept = [&](std::string_view name) {
    return name.starts_with(kCubeEntry) && !vector.contains(name);
  };
  const auto is_neutral_work = [](std::string_view name) {
    if (!name.starts_with(kAnyEntry)) return false;
    name.remove_prefix(name.find_first_not_of("0123456789", kAnyEntry.size()));
    return starts_with_any(name, {"copy_", "fill_global", "cross_core_"});
  };
  return std::ranges::any_of(cube, is_kept) && std::ranges::any_of(vector, is_neutral_work);
}

Names reached_in_either(const Kernel& kernel, const Passes& passes) {
  Names names = reached_by(kernel, passes.vector);
  names.merge(reached_by(kernel, passes.cube));
  return names;
}

KernelType type_in(std::string_view name, std::string_view marker) {
  return static_cast<KernelType>(name[marker.size()] - '0');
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

std::optional<KernelType> declared_type(const Kernel& kernel, const Passes& passes) {
  if (kernel.qualifier) return kernel.qualifier;
  const auto name = first_with_prefix(reached_in_either(kernel, passes), kDefaultTypeMarker);
  return name ? std::optional(type_in(*name, kDefaultTypeMarker)) : std::nullopt;
}

std::vector<abi::KeyedType> keyed_types(const Kernel& kernel, const Passes& passes) {
  std::vector<abi::KeyedType> types;
  // The key is the marker's second argument, mangled as `Lm` and its digits.
  for (const std::string_view name : reached_in_either(kernel, passes))
    if (name.starts_with(kKeyedTypeMarker))
      types.push_back({std::stoull(std::string(name.substr(name.find("Lm", kKeyedTypeMarker.size()) + 2))),
                       type_in(name, kKeyedTypeMarker)});
  return types;
}

bool can_call_simt(const Kernel& kernel, const Passes& passes) {
  return first_with_prefix(reached_by(kernel, passes.vector), kSimtEntry).has_value();
}

KernelType kernel_type(const Kernel& kernel, const Passes& passes, Arch arch) {
  if (const std::optional<KernelType> declared = declared_type(kernel, passes)) return *declared;
  const Names cube = reached_by(kernel, passes.cube), vector = reached_by(kernel, passes.vector);
  if (!first_with_prefix(cube, kCubeEntry)) return KernelType::VectorOnly;
  if (!has_vector_part(cube, vector)) return KernelType::CubeOnly;
  return arch::architecture(arch).vector_cores_per_cube > 1 ? KernelType::Mix12 : KernelType::Mix11;
}

bool can_flush(const Kernel& kernel, const Passes& passes) {
  return first_with_prefix(reached_by(kernel, passes.vector), kFlushEntry).has_value();
}

bool runs_on_cube(KernelType type) { return type != KernelType::VectorOnly && type != KernelType::Mix01; }
bool runs_on_vector(KernelType type) { return type != KernelType::CubeOnly && type != KernelType::Mix10; }

}  // namespace jumar::driver
