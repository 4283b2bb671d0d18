#pragma once
#include "jumar/debug/time.h"
