// The memory-based vector API.
#pragma once

#include "jumar/vector/arithmetic.h"
#include "jumar/vector/cast.h"
#include "jumar/vector/fill.h"
#include "jumar/vector/rearrange.h"
#include "jumar/vector/reduce.h"
#include "jumar/vector/registers.h"
#include "jumar/vector/select.h"
#include "jumar/vector/sort.h"
