#include "arch/reach.h"

#include <algorithm>
#include <span>
#include <string>

namespace jumar::arch {
namespace {

using abi::KernelType;
using Names = Reach::Names;

// These follow the markers of include/jumar/language/kernel.h and the namespaces of include/jumar/abi.
constexpr std::string_view kDefaultTypeMarker = "_ZN5jumar8language12default_typeILj";
constexpr std::string_view kKeyedTypeMarker = "_ZN5jumar8language10keyed_typeILj";
constexpr std::string_view kAnyEntry = "_ZN5jumar3abi";
constexpr std::string_view kVectorEntry = "_ZN5jumar3abi6vector";
constexpr std::string_view kCubeEntry = "_ZN5jumar3abi4cube";
constexpr std::string_view kSimtEntry = "_ZN5jumar3abi6vector4simt";
constexpr std::string_view kFlushEntry = "_ZN5jumar3abi21invalidate_data_cache";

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
    return name.starts_with("copy_") || name.starts_with("fill_global") || name.starts_with("cross_core_");
  };
  return std::ranges::any_of(cube, is_kept) && std::ranges::any_of(vector, is_neutral_work);
}

Names in_either(const Reach& reach) {
  Names names = reach.vector;
  names.insert(reach.cube.begin(), reach.cube.end());
  return names;
}

KernelType type_in(std::string_view name, std::string_view marker) {
  return static_cast<KernelType>(name[marker.size()] - '0');
}

void gather(const abi::Calls* calls, std::set<const abi::Calls*>& seen, Names& names) {
  if (calls == nullptr || !seen.insert(calls).second) return;
  for (std::string_view name = calls->names; !name.empty(); name = name.data() + name.size() + 1)
    names.insert(name);
  for (const abi::Calls* callee : std::span(calls->callees, calls->callee_count)) gather(callee, seen, names);
}

}  // namespace

std::optional<KernelType> Reach::default_type() const {
  const auto name = first_with_prefix(in_either(*this), kDefaultTypeMarker);
  return name ? std::optional(type_in(*name, kDefaultTypeMarker)) : std::nullopt;
}

std::vector<abi::KeyedType> Reach::keyed_types() const {
  std::vector<abi::KeyedType> types;
  // The key is the marker's second argument, mangled as `Lm` and its digits.
  for (const std::string_view name : in_either(*this))
    if (name.starts_with(kKeyedTypeMarker))
      types.push_back({std::stoull(std::string(name.substr(name.find("Lm", kKeyedTypeMarker.size()) + 2))),
                       type_in(name, kKeyedTypeMarker)});
  return types;
}

KernelType Reach::type(Arch arch) const {
  if (const std::optional<KernelType> declared = default_type()) return *declared;
  if (!first_with_prefix(cube, kCubeEntry)) return KernelType::VectorOnly;
  if (!has_vector_part(cube, vector)) return KernelType::CubeOnly;
  return architecture(arch).vector_cores_per_cube > 1 ? KernelType::Mix12 : KernelType::Mix11;
}

bool Reach::calls_simt() const { return first_with_prefix(vector, kSimtEntry).has_value(); }
bool Reach::flushes() const { return first_with_prefix(vector, kFlushEntry).has_value(); }

Reach follow_calls(const abi::Calls* cube, const abi::Calls* vector) {
  Reach reach;
  std::set<const abi::Calls*> seen;
  gather(cube, seen, reach.cube);
  gather(vector, seen, reach.vector);
  return reach;
}

}  // namespace jumar::arch
