#pragma once
#include "jumar/std/type_traits.h"
