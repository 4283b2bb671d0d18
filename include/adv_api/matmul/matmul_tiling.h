#pragma once

#include "jumar/matmul/host_tiling.h"
