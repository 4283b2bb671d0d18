// Makes an operator's kernel callable from libjumar, which loads it as a shared library. Include this after
// the definition of `jumar_entry`; see entry.h.
#pragma once

#include <type_traits>
#include <utility>

#include "jumar/abi/operator.h"

namespace jumar::operators {

template <auto kernel, class... Parameters, size_t... i>
const abi::OperatorKernel* describe_kernel(void (*)(Parameters...), std::index_sequence<i...>) {
  static_assert((std::is_pointer_v<Parameters> && ...), "an operator's kernel takes only addresses in GM");
  static const abi::OperatorKernel described{
      sizeof...(i), [](void* const* addresses) { kernel(static_cast<Parameters>(addresses[i])...); }};
  return &described;
}

template <class... Parameters>
std::index_sequence_for<Parameters...> parameters_of(void (*)(Parameters...));

template <auto kernel>
const abi::OperatorKernel* describe_kernel() {
  return describe_kernel<kernel>(kernel, decltype(parameters_of(kernel)){});
}

}  // namespace jumar::operators

extern "C" JUMAR_ENTRY const jumar::abi::OperatorKernel* jumar_operator_kernel() {
  return jumar::operators::describe_kernel<jumar_entry>();
}
