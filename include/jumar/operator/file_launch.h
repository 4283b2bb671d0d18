// Launches a kernel on arguments that another process has written to files. The Python API generates a
// program around this, so that no fault of a kernel can end the interpreter.
#pragma once

#include <type_traits>
#include <utility>

#include "jumar/abi/launch.h"

namespace jumar::operators {

// One argument, in each of the forms that it can take. src/runtime/operator/file_launch.cpp fills it in.
struct FileArgument {
  enum Kind { Pointer, Integer, Real, Bytes } kind;
  void* pointer;  // device memory, or the bytes of a struct
  size_t bytes;
  int64_t integer;
  double real;
};

// What a parameter of the kernel accepts.
struct FileParameter {
  FileArgument::Kind kind;
  size_t bytes;
};

// Reads the request, checks its arguments against the parameters, launches, and writes the results back.
// `call` receives an array of FileArgument. Returns the program's exit status.
JUMAR_ENTRY int launch_from_file(const char* request, const FileParameter* parameters, size_t count,
                                 void (*call)(void* arguments));

template <class T>
constexpr FileArgument::Kind kind_of() {
  if (std::is_pointer_v<T>) return FileArgument::Pointer;
  if (std::is_integral_v<T> || std::is_enum_v<T>) return FileArgument::Integer;
  return std::is_convertible_v<T, float> ? FileArgument::Real : FileArgument::Bytes;
}

template <class T>
T value_of(const FileArgument& argument) {
  if constexpr (kind_of<T>() == FileArgument::Pointer) {
    return static_cast<T>(argument.pointer);
  } else if constexpr (kind_of<T>() == FileArgument::Integer) {
    return static_cast<T>(argument.integer);
  } else if constexpr (kind_of<T>() == FileArgument::Real) {
    return static_cast<T>(argument.real);
  } else {
    return *static_cast<const T*>(argument.pointer);
  }
}

template <auto kernel, class... Parameters, size_t... i>
int launch_from_file(const char* request, void (*)(Parameters...), std::index_sequence<i...>) {
  const FileParameter parameters[] = {{kind_of<Parameters>(), sizeof(Parameters)}..., {}};
  return launch_from_file(request, parameters, sizeof...(i), []([[maybe_unused]] void* arguments) {
    kernel(value_of<Parameters>(static_cast<const FileArgument*>(arguments)[i])...);
  });
}

template <class... Parameters>
std::index_sequence_for<Parameters...> parameters_of(void (*)(Parameters...));

template <auto kernel>
int launch_from_file(const char* request) {
  return launch_from_file<kernel>(request, kernel, decltype(parameters_of(kernel)){});
}

}  // namespace jumar::operators
