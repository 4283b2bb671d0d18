#pragma once
#include "jumar/std/utility.h"
