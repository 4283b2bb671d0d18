#pragma once
#include "jumar/std/algorithm.h"
