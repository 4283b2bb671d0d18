// The cache call that the scalar unit and SIMT threads have in common.
#pragma once

#include "jumar/abi/scalar.h"
#include "jumar/language/builtins.h"

JUMAR_INLINE void asc_dcci_single(const volatile void* line) {
  jumar::abi::invalidate_data_cache(line, false);
}

// The compiler's own form. Its last argument names the level of cache, of which Jumar has one.
#define __builtin_cce_dcci(address, entire, level) ::jumar::abi::invalidate_data_cache(address, (entire) != 0)
