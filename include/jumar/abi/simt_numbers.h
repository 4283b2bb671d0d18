// The arithmetic of SIMT code that depends on the CTRL register, or differs from the C library's.
#pragma once

#include "jumar/numbers/formats.h"

namespace jumar::abi::vector::simt {

// Between equal types it rounds to a whole number. `saturate` counts only if the CTRL register lets it.
JUMAR_ENTRY uint64_t convert(DataType to, DataType from, uint64_t bits, Rounding rounding, bool saturate);

// A result of type half or bfloat16_t as a thread gets it: saturated, if the CTRL register says so.
JUMAR_ENTRY uint16_t saturated(DataType type, uint16_t bits);

// Ends the launch unless the call is made in a kernel that is all SIMT, or else unless it is not.
JUMAR_ENTRY void require_kernel(bool all_simt, const char* call);

// For a conversion that says whether it saturates. Warns if the chip would not listen.
JUMAR_ENTRY void expect_own_saturation(DataType from);

// Warns that the chip promises nothing for such an argument. Host code may pass any.
JUMAR_ENTRY void report_beyond(const char* call, float value, float most);

enum class Special : uint8_t {
  SinPi,
  CosPi,
  TanPi,
  ErfInv,
  ErfcInv,
  Erfcx,
  NormCdfInv,
  BesselI0,
  BesselI1,
  Atan2,
  Sinh,
  Cosh,
  Asinh,
  Acosh,
};
JUMAR_ENTRY float special(Special function, float x, float y = 0);

}  // namespace jumar::abi::vector::simt
