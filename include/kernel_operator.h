// The basic API of Ascend C.
#pragma once

#include "jumar/core/core.h"
#include "jumar/std/std.h"
