#pragma once

#include "jumar/library/host_tiling.h"
#include "jumar/matmul/host_tiling.h"
#include "securec.h"
