// What compiled kernels need to know of the chip. The vendor's compiler builds them too, without a chip file.
#pragma once

#include "kernel_operator.h"

#if defined(JUMAR_ARCH)
#define TILE_HAS(feature) JUMAR_HAS(feature)
#elif !defined(__NPU_ARCH__) || __NPU_ARCH__ == 3510
#define TILE_HAS(feature) 1
#else
#define TILE_HAS(feature) 0
#endif
