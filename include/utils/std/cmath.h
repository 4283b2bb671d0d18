#pragma once
#include "jumar/std/cmath.h"
