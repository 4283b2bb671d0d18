#pragma once

#include "jumar/abi/scalar.h"

namespace jumar::api {

// What an atomic operation leaves in an element that held `old`. All are bit patterns.
uint64_t updated(abi::Update update, DataType type, uint64_t old, uint64_t value, uint64_t expected);

}  // namespace jumar::api
