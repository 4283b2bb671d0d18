// Tells a checker, if there is one, what it cannot see in the instructions: where each program of the grid
// begins, and which plain accesses stand for atomics. On a chip this is nothing.
#pragma once

#include "kernel_operator.h"

#if defined(ASCEND_TILE_OBSERVER)
#define TILE_OBSERVE(call) ASCEND_TILE_OBSERVER::call
#else
#define TILE_OBSERVE(call) static_cast<void>(0)
#endif
