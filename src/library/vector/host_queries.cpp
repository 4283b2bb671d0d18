// What the library's host functions ask about the chip.
#include "arch/operations.h"
#include "jumar/abi/host.h"
#include "runtime/session.h"

namespace jumar::abi {
namespace {

const arch::Architecture& chip() { return arch::architecture(runtime::Session::instance().soc().arch); }

}  // namespace

bool host_chip_has_newer_library() { return chip().has("library_v2"); }

bool routine_takes(const char* routine, DataType type) {
  const arch::Operation& entry = arch::routine_entry(chip(), routine);
  return entry.name.empty() || ((entry.types | entry.tolerated_types) & arch::set_of(type)) != 0;
}

bool routine_takes_size(const char* routine, uint32_t bytes) {
  for (size_t index = index_of(DataType::Bool); index < arch::kTypeCount; ++index) {
    const auto type = static_cast<DataType>(index);
    if (bits_of(type) == 8 * bytes && routine_takes(routine, type)) return true;
  }
  return false;
}

bool routine_gives(const char* routine, DataType result, DataType source) {
  const arch::Operation& entry = arch::routine_entry(chip(), routine);
  return entry.name.empty() || entry.gives(result, source);
}

}  // namespace jumar::abi
