#pragma once

#include "jumar/library/tilings.h"
#include "jumar/matmul/cube_tiling.h"
