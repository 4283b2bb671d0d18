#pragma once
#include "jumar/std/tuple.h"
