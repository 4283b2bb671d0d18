#include "arch/operations.h"

namespace jumar::arch {
namespace {

const Operation& entry_or_nothing(const Operation* found) {
  if (found) [[likely]]
    return *found;
  static const auto& lacked = *new Operation;
  return lacked;
}

}  // namespace

uint32_t Operation::modes(DataType result, DataType first, DataType second) const {
  uint32_t found = 0;
  for (const Signature& each : signatures)
    if ((each.first & set_of(first)) && (each.second & set_of(second)) && (each.result & set_of(result)))
      found |= each.modes;
  return found;
}

const Operation& Architecture::operation(Key name) const { return entry_or_nothing(operations->find(name)); }

const Operation& routine_entry(const Architecture& chip, std::string_view routine) {
  return entry_or_nothing(chip.operations->find(hash_of(std::string("library.").append(routine))));
}

std::string names_of(TypeSet types) {
  std::string names;
  for (size_t type = index_of(DataType::Bool); type < kTypeCount; ++type)
    if ((types & set_of(type)) != 0)
      names += fmt::format("{}{}", names.empty() ? "" : ", ", static_cast<DataType>(type));
  return names;
}

}  // namespace jumar::arch
