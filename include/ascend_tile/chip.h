// Whether the chip has a feature, for a compiler that does not say so itself.
#pragma once

#include "kernel_operator.h"

#if !defined(ASCEND_TILE_HAS)
#if !defined(__NPU_ARCH__) || __NPU_ARCH__ == 3510
#define ASCEND_TILE_HAS(feature) 1
#else
#define ASCEND_TILE_HAS(feature) 0
#endif
#endif
