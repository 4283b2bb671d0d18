#pragma once

#include "jumar/scalar/atomics.h"
#include "jumar/scalar/bits.h"
#include "jumar/scalar/cast.h"
#include "jumar/scalar/limits.h"
