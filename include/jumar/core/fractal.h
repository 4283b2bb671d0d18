// What host tilings know of the cube without the kernel's API. They declare enumerations of their own from
// the same lists.
#pragma once

#include <cstdint>

#define JUMAR_POSITIONS \
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM
#define JUMAR_CUBE_FORMATS ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND

namespace AscendC {
inline constexpr int32_t BLOCK_CUBE = 16;
inline constexpr uint16_t ONE_BLK_SIZE = 32;
}  // namespace AscendC
