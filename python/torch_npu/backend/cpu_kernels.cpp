#include "cpu_kernels.h"

#include <set>

namespace jumar::npu {
namespace {

using torch::jit::Stack;

Stack call(const c10::OperatorHandle& op, Stack stack) {
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
  return stack;
}

bool is_narrow_float(const at::Tensor& tensor) { return tensor.is_floating_point() && tensor.itemsize() < 4; }

// The chip computes these in float32, and torch's CPU kernels round on the way or are far slower.
bool needs_float(std::string_view name) {
  static const std::set<std::string_view> names{
      // Products.
      "mm", "bmm", "addmm", "addmv", "addbmm", "baddbmm", "dot", "convolution", "convolution_backward",
      // Sums along rows or over a batch.
      "_softmax", "_log_softmax", "nll_loss_forward", "nll_loss2d_forward", "embedding_dense_backward",
      "native_layer_norm_backward"};
  return name.substr(0, 6) == "aten::" && names.count(name.substr(6)) != 0;
}

// Empty if no argument is a narrow float.
std::optional<Stack> call_in_float(const c10::OperatorHandle& op, const Stack& arguments) {
  std::optional<c10::ScalarType> narrow;
  std::vector<std::pair<at::Tensor, at::Tensor>> written;  // each as given, and widened
  Stack wide = arguments;
  for (size_t index = 0; index < wide.size(); ++index)
    map_tensors(wide[index], [&](const at::Tensor& tensor) {
      if (!is_narrow_float(tensor)) return tensor;
      // Two narrow types together are the kernel's to refuse.
      if (narrow.value_or(tensor.scalar_type()) != tensor.scalar_type()) return tensor;
      narrow = tensor.scalar_type();
      at::Tensor widened = tensor.to(at::kFloat);
      if (is_written(op.schema().arguments()[index])) written.emplace_back(tensor, widened);
      return widened;
    });
  if (!narrow) return {};
  Stack results = call(op, wide);
  for (const auto& [given, widened] : written) given.resize_(widened.sizes()).copy_(widened);
  for (c10::IValue& result : results)
    map_tensors(result, [&](const at::Tensor& tensor) {
      for (const auto& [given, widened] : written)
        if (tensor.is_same(widened)) return given;
      return tensor.scalar_type() == at::kFloat ? tensor.to(*narrow) : tensor;
    });
  return results;
}

bool has_float32(const Stack& arguments) {
  return std::any_of(arguments.begin(), arguments.end(), [](const c10::IValue& value) {
    return value.isTensor() && value.toTensor().defined() && value.toTensor().scalar_type() == at::kFloat;
  });
}

// A row of bytes for each element.
at::Tensor bytes_of(const at::Tensor& dense) {
  return at::from_blob(dense.data_ptr(), {dense.numel(), static_cast<int64_t>(dense.itemsize())}, at::kByte);
}

at::Tensor with_filling(const at::Tensor& tensor, const at::Tensor& flags, uint8_t byte) {
  at::Tensor copy = tensor.clone(at::MemoryFormat::Contiguous);
  bytes_of(copy).masked_fill_(flags.view({-1, 1}), tensor.scalar_type() == at::kBool ? byte % 2 : byte);
  return copy;
}

bool have_same_shapes(const std::vector<at::Tensor>& some, const std::vector<at::Tensor>& others) {
  return std::equal(
      some.begin(), some.end(), others.begin(), others.end(),
      [](const at::Tensor& one, const at::Tensor& other) { return one.sizes() == other.sizes(); });
}

bool have_same_numbers(const Stack& some, const Stack& others) {
  return std::equal(
      some.begin(), some.end(), others.begin(),
      [](const c10::IValue& one, const c10::IValue& other) { return !one.isScalar() || one == other; });
}

}  // namespace

void map_tensors(c10::IValue& value, const std::function<at::Tensor(const at::Tensor&)>& change) {
  if (value.isTensor() && value.toTensor().defined()) {
    value = change(value.toTensor());
  } else if (value.isTensorList() || value.isOptionalTensorList()) {
    c10::impl::GenericList list(value.toList().elementType());
    for (c10::IValue item : value.toListRef()) {
      map_tensors(item, change);
      list.push_back(item);
    }
    value = list;
  }
}

void for_each_tensor(const c10::IValue& value, const std::function<void(const at::Tensor&)>& visit) {
  if (value.isTensor() && value.toTensor().defined()) visit(value.toTensor());
  if (value.isTensorList() || value.isOptionalTensorList())
    for (const c10::IValue& item : value.toListRef()) for_each_tensor(item, visit);
}

Stack run_on_cpu(const c10::OperatorHandle& op, const Stack& arguments) {
  const std::string& name = op.schema().name();
  // The chip also takes classes of 32 bits.
  if (name.rfind("aten::nll_loss", 0) == 0)
    if (const auto target = op.schema().argumentIndexWithName("target");
        target && arguments[*target].toTensor().scalar_type() == at::kInt) {
      Stack widened = arguments;
      widened[*target] = arguments[*target].toTensor().to(at::kLong);
      return run_on_cpu(op, widened);
    }
  if (needs_float(name) && !has_float32(arguments))
    if (std::optional<Stack> results = call_in_float(op, arguments)) return *results;
  try {
    return call(op, arguments);
  } catch (const c10::Error& error) {
    if (error.msg().find("not implemented for '") == std::string::npos) throw;
    if (std::optional<Stack> results = call_in_float(op, arguments)) return *results;
    throw;
  }
}

Stack run_on_copies(const c10::OperatorHandle& op, Stack& arguments) {
  for (size_t index = 0; index < arguments.size(); ++index)
    if (is_written(op.schema().arguments()[index]))
      map_tensors(arguments[index], [](const at::Tensor& tensor) { return tensor.clone(); });
  return run_on_cpu(op, arguments);
}

std::vector<at::Tensor> outputs_of(const c10::OperatorHandle& op, const Stack& arguments,
                                   const Stack& results) {
  std::vector<at::Tensor> outputs;
  const auto add = [&](const at::Tensor& tensor) { outputs.push_back(tensor); };
  for (size_t index = 0; index < arguments.size(); ++index)
    if (is_written(op.schema().arguments()[index])) for_each_tensor(arguments[index], add);
  for (size_t index = 0; index < results.size(); ++index)
    if (!is_written(op.schema().returns()[index])) for_each_tensor(results[index], add);
  return outputs;
}

UndefinedOutputs follow_undefined(const c10::OperatorHandle& op, const Stack& arguments,
                                  const std::map<const c10::TensorImpl*, at::Tensor>& flags) try {
  UndefinedOutputs undefined;
  Stack first_results;
  std::vector<at::Tensor> first;
  // Zero, then NaN or -1, then an ordinary number.
  for (const uint8_t byte : {0x00, 0xFF, 0x42}) {
    Stack trial = arguments;
    for (c10::IValue& value : trial)
      map_tensors(value, [&](const at::Tensor& tensor) {
        const auto found = flags.find(tensor.unsafeGetTensorImpl());
        return found == flags.end() ? tensor : with_filling(tensor, found->second, byte);
      });
    const Stack results = run_on_copies(op, trial);
    std::vector<at::Tensor> outputs = outputs_of(op, trial, results);
    for (at::Tensor& output : outputs) output = output.contiguous();
    if (byte == 0) {
      first_results = results;
      first = outputs;
      for (const at::Tensor& output : outputs)
        undefined.flags.push_back(at::zeros(output.sizes(), at::kBool));
      continue;
    }
    if (!have_same_shapes(first, outputs) || !have_same_numbers(first_results, results)) return {{}, true};
    for (size_t index = 0; index < outputs.size(); ++index)
      undefined.flags[index].view(-1).logical_or_(bytes_of(first[index]).ne(bytes_of(outputs[index])).any(1));
  }
  return undefined;
} catch (const std::exception&) {
  return {{}, true};
}

}  // namespace jumar::npu
