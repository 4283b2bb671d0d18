#pragma once
#include "jumar/operator/cpu_debug.h"
#include "kernel_operator.h"
