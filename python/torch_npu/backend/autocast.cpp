// Autocast, with torch's own lists of operators for accelerators. Boxed kernels keep the build short.
#include <ATen/autocast_mode.h>

#include "backend.h"

namespace jumar::npu {
namespace {

enum class Policy : uint8_t { Narrow, Float, FloatUnlessTyped, Widest };

bool is_eligible(const c10::IValue& value) {
  return value.isTensor() && at::autocast::is_eligible(value.toTensor(), kNpu);
}

template <Policy kPolicy>
void cast_and_call(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::DispatchKey::AutocastPrivateUse1);
  const auto arguments = stack->end() - static_cast<int>(op.schema().arguments().size());
  const auto is_float = [](const c10::IValue& value) {
    return is_eligible(value) && value.toTensor().scalar_type() == at::kFloat;
  };
  const bool is_narrow = kPolicy == Policy::Narrow ||
                         (kPolicy == Policy::Widest && std::none_of(arguments, stack->end(), is_float));
  const c10::ScalarType type = is_narrow ? at::autocast::get_autocast_dtype(kNpu) : at::kFloat;
  if (kPolicy == Policy::FloatUnlessTyped) {
    c10::IValue& given = arguments[op.schema().argumentIndexWithName("dtype").value_or(0)];
    if (given.isNone() && is_eligible(*arguments)) given = type;
  } else {
    std::for_each(arguments, stack->end(), [&](c10::IValue& value) {
      if (value.isTensor()) value = at::autocast::cached_cast(type, value.toTensor(), kNpu);
      if (value.isTensorList())
        value = at::autocast::cached_cast(type, at::TensorList(value.toTensorVector()), kNpu);
    });
  }
  op.callBoxed(stack);
}

template <Policy kPolicy>
void add(torch::Library& library, std::initializer_list<std::string> names) {
  for (std::string name : names) {
    if (const size_t comma = name.find(", "); comma != std::string::npos) name.replace(comma, 2, ".");
    library.impl(name.c_str(), torch::CppFunction::makeFromBoxedFunction<cast_and_call<kPolicy>>());
  }
}

#define JUMAR_NAME(...) #__VA_ARGS__,
TORCH_LIBRARY_IMPL(aten, AutocastPrivateUse1, library) {
  add<Policy::Narrow>(library, {AT_FORALL_LOWER_PRECISION_FP(JUMAR_NAME)});
  add<Policy::Float>(library, {AT_FORALL_FP32(JUMAR_NAME)});
  add<Policy::FloatUnlessTyped>(library, {AT_FORALL_FP32_SET_OPT_DTYPE(JUMAR_NAME)});
  add<Policy::Widest>(library, {AT_FORALL_PROMOTE(JUMAR_NAME)});
}
#undef JUMAR_NAME

TORCH_LIBRARY_IMPL(_, AutocastPrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFallthrough());
}

}  // namespace
}  // namespace jumar::npu
