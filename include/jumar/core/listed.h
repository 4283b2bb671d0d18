// Warnings for calls that Jumar can run, but that the manual does not list for the chip or the type.
#pragma once

#include "jumar/abi/core.h"
#include "jumar/numbers/numbers.h"

namespace jumar {

// Constant expressions and host code have no core to report on.
JUMAR_INLINE constexpr bool runs_on_core() {
#ifdef JUMAR_DEVICE_PASS
  return !__builtin_is_constant_evaluated();
#else
  return false;
#endif
}

JUMAR_INLINE constexpr void listed_if(bool listed, const char* what) {
  if (!listed && runs_on_core()) abi::report_unlisted(what);
}

// `entry` is a name under [operations] in the chip files.
template <class T = void>
JUMAR_INLINE constexpr void listed_in(const char* entry, const char* api) {
  if (runs_on_core()) abi::check_listed(entry, api, data_type_of<std::remove_cv_t<T>>);
}

}  // namespace jumar
