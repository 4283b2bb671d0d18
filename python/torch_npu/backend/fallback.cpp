// Every other operator runs on the CPU, in the device's own memory, as a command of the current stream.
#include "cpu_kernels.h"

namespace jumar::npu {
namespace {

using torch::jit::Stack;

bool takes(const c10::Argument& argument, c10::TypeKind kind) {
  const auto* optional = argument.type()->castRaw<c10::OptionalType>();
  return (optional ? optional->getElementType() : argument.type())->kind() == kind;
}

// As on a chip, only single numbers and indices may be on the CPU.
c10::Device device_of(const c10::OperatorHandle& op, const Stack& arguments) {
  std::optional<c10::Device> device;
  for (const c10::IValue& value : arguments) {
    if (value.isDevice() && value.toDevice().type() == kNpu && value.toDevice().has_index())
      device = device.value_or(value.toDevice());
    for_each_tensor(value, [&](const at::Tensor& tensor) {
      if (tensor.is_cpu() && (tensor.dim() == 0 || value.isOptionalTensorList())) return;
      device = device.value_or(tensor.device());
      TORCH_CHECK(tensor.device() == *device,
                  "Expected all tensors to be on the same device, but found at least two devices, ", *device,
                  " and ", tensor.device(), "! (in ", op.schema().name(), ")");
    });
  }
  return device && !device->is_cpu() ? *device : c10::Device(kNpu, c10_npu::current_device());
}

// One call of an operator.
class Call {
 public:
  Call(const c10::OperatorHandle& op, const Stack& arguments)
      : op_(op),
        name_(op.schema().name().c_str() + op.schema().name().rfind(':') + 1),
        arguments_(arguments) {
    for (size_t index = 0; index < arguments_.size(); ++index) {
      c10::IValue& value = arguments_[index];
      map_tensors(value, [&](const at::Tensor& tensor) {
        return tensor.is_cpu() ? tensor : alias_of(tensor, index);
      });
      if (value.isDevice() && value.toDevice().type() == kNpu) value = c10::Device(c10::kCPU);
      if (takes(op.schema().arguments()[index], c10::TypeKind::GeneratorType))
        value =
            next_on_cpu(value.isNone() ? default_generator(c10_npu::current_device()) : value.toGenerator());
    }
  }

  Stack run() {
    std::map<const c10::TensorImpl*, at::Tensor> flags;
    for (const Alias& alias : aliases_)
      if (alias.is_read && alias.given.numel() != 0 && !framework::access(name_, view_of(alias.given), false))
        flags[alias.on_cpu.unsafeGetTensorImpl()] = undefined_in(alias.given);
    // A random operator would differ in any case.
    const bool follows = !flags.empty() && !op_.hasTag(at::Tag::nondeterministic_seeded);
    UndefinedOutputs undefined = follows ? follow_undefined(op_, arguments_, flags) : UndefinedOutputs{};
    const Stack results = run_on_cpu(op_, arguments_);
    if (undefined.all && gives_number())
      for (const Alias& alias : aliases_)
        if (flags.count(alias.on_cpu.unsafeGetTensorImpl()) != 0)
          framework::receive(name_, view_of(alias.given));
    if (undefined.all)
      undefined.flags.assign(outputs_of(op_, arguments_, results).size(), at::ones({}, at::kBool));
    size_t next = 0;
    return give_back(results, [&](const at::Tensor& output, bool in_place) {
      const at::Tensor of_output = follows ? undefined.flags[next++] : at::Tensor();
      if (output.is_cpu() || output.numel() == 0) return;
      framework::access(name_, view_of(output), true);
      set_undefined(output, of_output, !in_place);
    });
  }

  // For a capture: the outputs get their shapes, and no values.
  Stack run_for_shapes() {
    const auto& returned = op_.schema().returns();
    const bool has_shapes = std::all_of(returned.begin(), returned.end(), is_written) &&
                            std::all_of(aliases_.begin(), aliases_.end(),
                                        [](const Alias& alias) { return alias.given.numel() != 0; });
    Stack copies = arguments_;
    Stack results = has_shapes ? Stack(returned.size()) : run_on_copies(op_, copies);
    const std::vector<at::Tensor> shaped = outputs_of(op_, copies, {}),
                                  written = outputs_of(op_, arguments_, {});
    for (size_t index = 0; index < written.size(); ++index) written[index].resize_(shaped[index].sizes());
    return give_back(results, [](const at::Tensor&, bool) {});
  }

  // The host needs the values for such a result, so it waits.
  bool gives_number() const {
    const auto& returned = op_.schema().returns();
    return std::any_of(returned.begin(), returned.end(), [](const c10::Argument& result) {
      return result.type()->isSubtypeOf(*c10::NumberType::get()) || takes(result, c10::TypeKind::BoolType);
    });
  }
  bool waits() const {
    // An index of flags has gone through `nonzero` by now.
    return gives_number() ||
           (op_.hasTag(at::Tag::dynamic_output_shape) && std::string_view(name_) != "index");
  }

 private:
  struct Alias {
    at::Tensor given, on_cpu;
    bool is_read = false;
  };

  at::Tensor alias_of(const at::Tensor& tensor, size_t index) {
    TORCH_CHECK_NOT_IMPLEMENTED(tensor.layout() == c10::kStrided, "Jumar's npu has only dense tensors");
    auto alias = std::find_if(aliases_.begin(), aliases_.end(),
                              [&](const Alias& known) { return known.given.is_same(tensor); });
    if (alias == aliases_.end()) {
      // Kernels tell by the storage whether their arguments overlap.
      const auto sharing = std::find_if(aliases_.begin(), aliases_.end(),
                                        [&](const Alias& known) { return known.given.is_alias_of(tensor); });
      at::Tensor made =
          sharing == aliases_.end() ? on_cpu(tensor) : laid_out_as(tensor, sharing->on_cpu.storage());
      alias = aliases_.insert(alias, {tensor, std::move(made)});
    }
    const c10::Argument& argument = op_.schema().arguments()[index];
    const bool fills =
        index == 0 && (std::string_view(name_) == "fill_" || std::string_view(name_) == "zero_");
    alias->is_read |= !argument.is_out() && !fills;
    return alias->on_cpu;
  }

  // Brings a written argument up to date, if the kernel has resized it or given it other memory.
  const Alias* update(const at::Tensor& on_cpu) const {
    const auto alias = std::find_if(aliases_.begin(), aliases_.end(),
                                    [&](const Alias& known) { return known.on_cpu.is_same(on_cpu); });
    if (alias == aliases_.end()) return nullptr;
    const c10::Storage &storage = alias->given.storage(), &moved = on_cpu.storage();
    if (moved.data() != storage.data() && moved.nbytes() != 0) {
      if (moved.nbytes() > storage.nbytes()) resize_storage(storage, moved.nbytes());
      std::memcpy(storage.mutable_data(), moved.data(), moved.nbytes());
    }
    if (alias->given.sizes() != on_cpu.sizes() || alias->given.strides() != on_cpu.strides())
      alias->given.unsafeGetTensorImpl()->set_sizes_and_strides(on_cpu.sizes(), on_cpu.strides(),
                                                                on_cpu.storage_offset());
    return &*alias;
  }

  at::Tensor on_device(const at::Tensor& result) const {
    TORCH_CHECK_NOT_IMPLEMENTED(result.layout() == c10::kStrided && !result.is_quantized(),
                                "Jumar's npu has only dense tensors, and `", name_, "` gives another sort");
    for (const Alias& alias : aliases_)
      if (result.is_alias_of(alias.on_cpu)) return laid_out_as(result, alias.given.storage());
    const size_t bytes = result.storage().nbytes();
    const c10::Storage storage(c10::Storage::use_byte_size_t(), bytes, c10::GetAllocator(kNpu), true);
    if (bytes != 0) std::memcpy(storage.mutable_data(), result.storage().data(), bytes);
    return laid_out_as(result, storage);
  }

  // Calls visit(tensor, in_place) for the device's side of each of outputs_of().
  template <class Visit>
  Stack give_back(Stack results, const Visit& visit) const {
    const c10::FunctionSchema& schema = op_.schema();
    for (const at::Tensor& written : outputs_of(op_, arguments_, {})) {
      const Alias* alias = update(written);
      visit(alias ? alias->given : written, alias && alias->is_read);
    }
    for (size_t index = 0; index < results.size(); ++index) {
      const c10::Argument& returned = schema.returns()[index];
      if (!is_written(returned)) {
        map_tensors(results[index], [&](const at::Tensor& result) {
          at::Tensor made = on_device(result);
          visit(made, false);
          return made;
        });
        continue;
      }
      for (size_t argument = 0; argument < arguments_.size(); ++argument)
        if (const c10::AliasInfo* info = schema.arguments()[argument].alias_info();
            info && *info == *returned.alias_info())
          results[index] = arguments_[argument];
      map_tensors(results[index], [&](const at::Tensor& written) {
        const Alias* alias = update(written);
        return alias ? alias->given : written;
      });
    }
    return results;
  }

  c10::OperatorHandle op_;
  const char* name_;
  Stack arguments_;  // on the CPU
  std::vector<Alias> aliases_;
};

// A replay uses the memory that the tensors have now, whatever becomes of them.
Stack as_they_are(Stack values) {
  for (c10::IValue& value : values)
    map_tensors(value, [](const at::Tensor& tensor) {
      return tensor.is_cpu() ? tensor.clone() : laid_out_as(tensor, tensor.storage());
    });
  return values;
}

void replay(const c10::OperatorHandle& op, const Stack& arguments, const Stack& captured) {
  const c10::InferenceMode no_gradients;
  const std::vector<at::Tensor> made = outputs_of(op, {}, Call(op, arguments).run()),
                                kept = outputs_of(op, {}, captured);
  for (size_t index = 0; index < made.size(); ++index) copy_elements(made[index], kept[index], false);
}

void fall_back(const c10::OperatorHandle& op, Stack* stack) {
  const auto first = stack->end() - static_cast<int>(op.schema().arguments().size());
  const Stack arguments(first, stack->end());
  stack->erase(first, stack->end());
  const c10::DeviceGuard guard(device_of(op, arguments));
  const aclrtStream stream = current_stream();
  // The CPU's kernels call other operators, which must not reach the modes of Python.
  const c10::impl::ExcludeDispatchKeyGuard plain(c10::python_ks | c10::autocast_dispatch_keyset);
  Call call(op, arguments);
  Stack results;
  if (is_capturing(stream)) {
    if (call.waits()) synchronize(stream);  // which a capture refuses
    results = call.run_for_shapes();
    capture(stream, [op, given = as_they_are(arguments), captured = as_they_are(results)] {
      replay(op, given, captured);
    });
  } else {
    const Work work(stream);
    results = call.run();
  }
  if (call.waits()) synchronize(stream);
  stack->insert(stack->end(), results.begin(), results.end());
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<fall_back>());
}

void refuse_layout(const c10::OperatorHandle& op, Stack*) {
  TORCH_CHECK_NOT_IMPLEMENTED(false, "Jumar's npu has only dense tensors, and `", op.schema().name(),
                              "` needs another sort");
}

TORCH_LIBRARY_IMPL(_, SparsePrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<refuse_layout>());
}

TORCH_LIBRARY_IMPL(_, SparseCsrPrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<refuse_layout>());
}

// torch's kernels of these for any device refuse this one or its types, or round more often than a fused
// operator.
TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  for (const char* name : {"convolution", "convolution_backward", "native_layer_norm", "native_group_norm",
                           "silu_backward", "mish_backward", "nll_loss_forward", "nll_loss_backward"})
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<fall_back>());
}

}  // namespace
}  // namespace jumar::npu
