// The cache call that the scalar unit and SIMT threads have in common.
#pragma once

#include "jumar/abi/scalar.h"
#include "jumar/language/builtins.h"

JUMAR_INLINE void asc_dcci_single(const volatile void* line) {
  jumar::abi::invalidate_data_cache(line, false);
}
