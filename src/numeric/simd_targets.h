// Include before Highway. Each target compiles every kernel again, so only the ones that pay are kept: AVX2
// on x86-64, NEON on AArch64, and the portable fallback.
#pragma once

#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
