#pragma once
#include "jumar/debug/assert.h"
