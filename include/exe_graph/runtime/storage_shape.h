#pragma once
#include "jumar/operator/values.h"
