// Launches an operator's kernel on arguments that another process has written to files. The Python API
// generates a program around this.
#pragma once

#include <utility>

#include "jumar/abi/types.h"

namespace jumar::operators {

// Reads the request, launches, and writes the results back. `call` receives an array of `parameters`
// pointers. Returns the program's exit status.
JUMAR_ENTRY int launch_from_file(const char* request, size_t parameters, void (*call)(void* pointers));

template <auto kernel, class... Pointers, size_t... i>
int launch_from_file(const char* request, void (*)(Pointers...), std::index_sequence<i...>) {
  return launch_from_file(request, sizeof...(i), [](void* pointers) {
    kernel(static_cast<Pointers>(static_cast<void**>(pointers)[i])...);
  });
}

template <class... Pointers>
std::index_sequence_for<Pointers...> parameters_of(void (*)(Pointers...));

template <auto kernel>
int launch_from_file(const char* request) {
  return launch_from_file<kernel>(request, kernel, decltype(parameters_of(kernel)){});
}

}  // namespace jumar::operators
