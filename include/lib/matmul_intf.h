#pragma once

#include "jumar/matmul/matmul.h"
