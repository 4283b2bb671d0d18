// How deeply a tiling buffers each level, given its base block. The host's solver and GetMatmulApiTiling
// share this, so it must work at compile time.
#pragma once

#include "jumar/numbers/multiples.h"

namespace jumar::matmul {

// Bytes that a product may use.
struct Room {
  int64_t l1, l0a, l0b, l0c;
};

// Sets the steps, depths and double-buffer counts from the base and single-core shapes. A single-core size
// that is not positive is unknown. Returns false if L1 cannot hold one base block of each input.
template <class Tiling>
constexpr bool choose_buffering(Tiling& tiling, const Room& room, int64_t a_bits, int64_t b_bits) {
  const int64_t a_block = int64_t{tiling.baseM} * tiling.baseK * a_bits / 8;
  const int64_t b_block = int64_t{tiling.baseN} * tiling.baseK * b_bits / 8;
  tiling.dbL0A = 2 * a_block <= room.l0a ? 2 : 1;
  tiling.dbL0B = 2 * b_block <= room.l0b ? 2 : 1;
  tiling.dbL0C = int64_t{tiling.baseM} * tiling.baseN * 8 <= room.l0c ? 2 : 1;

  // Longer steps along k make longer bursts, until all of k is in L1 and one input is read only once.
  const int64_t pairs = room.l1 / (a_block + b_block);
  const int64_t k_blocks = tiling.singleCoreK > 0 ? divide_up(tiling.singleCoreK, tiling.baseK) : pairs;
  const int64_t copies = pairs >= 2 ? 2 : 1;
  int64_t step = k_blocks;
  if (copies * k_blocks > pairs)
    for (step = 1; 2 * step * copies <= pairs;) step *= 2;
  tiling.stepM = tiling.stepN = 1;
  tiling.stepKa = tiling.stepKb = static_cast<int32_t>(step);
  tiling.depthA1 = tiling.depthB1 = static_cast<int32_t>(step * copies);
  return pairs >= 1;
}

}  // namespace jumar::matmul
