// Lets Python call a kernel whose signature only the C++ compiler knows.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include "acl/acl.h"
#include "jumar/numbers/numbers.h"

namespace jumar::python {

// Pointer, float, signed or unsigned integer, or a struct.
template <class T>
constexpr char kind_of() {
  if (std::is_pointer_v<T>) return 'p';
  if (std::is_floating_point_v<T> || data_type_of<T> == DataType::Half) return 'f';
  if (std::is_integral_v<T> || std::is_enum_v<T>) return std::is_signed_v<T> ? 'i' : 'u';
  return 's';
}

// A word for each parameter, its kind and its size: "p8 p8 u4 ".
template <class... Parameters>
const char* describe(void (*)(Parameters...)) {
  static const std::string words =
      (std::string() + ... + (kind_of<Parameters>() + std::to_string(sizeof(Parameters)) + ' '));
  return words.c_str();
}

template <class T>
T read(const void* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
  return value;
}

template <class... Parameters, class Call, size_t... kIndices>
void unpack(void** arguments, const Call& call, std::index_sequence<kIndices...>) {
  call(read<Parameters>(arguments[kIndices])...);
}

template <class... Parameters, class Call>
void unpack(void (*)(Parameters...), void** arguments, const Call& call) {
  unpack<Parameters...>(arguments, call, std::index_sequence_for<Parameters...>());
}

}  // namespace jumar::python
