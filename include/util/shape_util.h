#pragma once
#include "jumar/operator/common_math.h"
