// The unit that the cube works in: 16 rows of 32 bytes. In L0C a fractal is 16 by 16 elements instead.
#pragma once

#include "isa/copy/movement.h"

namespace jumar::isa {

inline constexpr int64_t kFractalRows = 16;
inline constexpr int64_t kFractalBytes = kFractalRows * kBlockBytes;

constexpr int64_t fractal_columns(unsigned bits) { return 8 * kBlockBytes / bits; }

// Only squares can be transposed. Fractals make one by standing on each other, or for 32-bit types side by
// side.
constexpr int64_t fractals_per_square(unsigned bits) { return bits == 32 ? 2 : 16 / bits; }

// Where the fractals of a matrix lie, in bytes. A band is 16 rows: along m in L0A and along n in L0B.
struct FractalSteps {
  int64_t band = 0, column = 0;

  static FractalSteps by_bands(int64_t columns) { return {columns * kFractalBytes, kFractalBytes}; }  // Zz
  static FractalSteps by_columns(int64_t bands) { return {kFractalBytes, bands * kFractalBytes}; }  // Nz, Zn
};

}  // namespace jumar::isa
