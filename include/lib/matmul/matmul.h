#pragma once

#include "jumar/matmul/object.h"
