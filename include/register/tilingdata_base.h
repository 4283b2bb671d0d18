#pragma once
#include "jumar/operator/graph.h"
#include "jumar/operator/tiling_data.h"
