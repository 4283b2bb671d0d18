// Launches a kernel on arguments that come from Python. python/jumar/launches.py generates a
// program around this, since only the C++ compiler knows a kernel's signature.
#pragma once

#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "jumar/numbers/numbers.h"

namespace jumar::python {

struct Parameter {
  const char* kind;
  size_t bytes;
  DataType element;  // of a pointer
};

// Answers Python's requests, and returns the program's exit status. `call` receives an array with the address
// of each argument.
JUMAR_ENTRY int serve(char** words, std::initializer_list<Parameter> parameters,
                      void (*call)(void* arguments));

template <class T>
constexpr const char* kind_of() {
  if (std::is_pointer_v<T>) return "pointer";
  if (std::is_floating_point_v<T> || data_type_of<T> == DataType::Half) return "float";
  if (data_type_of<T> == DataType::BFloat16) return "bfloat16";
  if (std::is_integral_v<T> || std::is_enum_v<T>) return std::is_signed_v<T> ? "signed" : "unsigned";
  return "struct";
}

template <class T>
T read(const void* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
  return value;
}

template <auto kernel, class... Parameters, size_t... i>
int serve(char** words, void (*)(Parameters...), std::index_sequence<i...>) {
  return serve(words,
               {Parameter{kind_of<Parameters>(), sizeof(Parameters),
                          data_type_of<std::remove_cv_t<std::remove_pointer_t<Parameters>>>}...},
               [](void* arguments) { kernel(read<Parameters>(static_cast<void**>(arguments)[i])...); });
}

template <class... Parameters>
std::index_sequence_for<Parameters...> indices_of(void (*)(Parameters...));

template <auto kernel>
int serve(char** words) {
  return serve<kernel>(words, kernel, decltype(indices_of(kernel)){});
}

}  // namespace jumar::python
