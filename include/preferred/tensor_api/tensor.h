#pragma once
#include "jumar/tensor/tensor_api.h"
