#pragma once

#include "jumar/matmul/cube_tiling.h"
