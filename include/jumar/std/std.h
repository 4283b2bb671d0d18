// All of AscendC::Std, and layouts.
#pragma once

#include "jumar/std/algorithm.h"
#include "jumar/std/cmath.h"
#include "jumar/std/layout.h"
#include "jumar/std/tuple.h"
#include "jumar/std/type_traits.h"
#include "jumar/std/utility.h"
