#pragma once

#include "jumar/matmul/config.h"
