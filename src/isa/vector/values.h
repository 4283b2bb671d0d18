// The lanes of a tile as numbers that can be ordered and added.
#pragma once

#include <type_traits>

#include "numeric/convert.h"

namespace jumar::isa::vector {

template <class Value>
void decode_all(DataType type, const void* codes, Value* values, size_t count) {
  if constexpr (std::is_same_v<Value, float>) {
    numeric::widen(type, codes, values, count);
  } else {
    for (size_t i = 0; i < count; ++i) {
      const uint64_t code = numeric::load(type, codes, i);
      if constexpr (std::is_same_v<Value, double>)
        values[i] = numeric::decode(type, code);
      else
        values[i] = type == DataType::UInt64 ? Value{code} : Value{numeric::decode_integer(type, code)};
    }
  }
}

}  // namespace jumar::isa::vector
