// The memory of tensors, and the operators that only make or reshape one.
#include <ATen/EmptyTensor.h>
#include <ATen/native/Resize.h>

#include "backend.h"

namespace jumar::npu {
namespace {

struct DeviceAllocator final : c10::Allocator {
  c10::DataPtr allocate(size_t bytes) override {
    const c10::Device device(kNpu, c10_npu::current_device());
    if (bytes == 0) return {nullptr, device};
    void* const memory = framework::allocate(bytes, current_stream());
    TORCH_CHECK_WITH(OutOfMemoryError, memory, "NPU out of memory. Tried to allocate ", bytes, " bytes on ",
                     device);
    return {memory, memory, framework::release, device};
  }
  c10::DeleterFnPtr raw_deleter() const override { return framework::release; }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    check(aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, current_stream()));
  }
};
DeviceAllocator device_allocator;
REGISTER_ALLOCATOR(kNpu, &device_allocator)

struct PinnedAllocator final : c10::Allocator {
  c10::DataPtr allocate(size_t bytes) override {
    void* memory = nullptr;
    framework::note_script_line();
    check(aclrtMallocHost(&memory, std::max<size_t>(bytes, 1)));
    return {memory, memory, framework::release_pinned, c10::kCPU};
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

at::Tensor empty(c10::IntArrayRef sizes, std::optional<c10::ScalarType> type, std::optional<c10::Layout>,
                 std::optional<c10::Device> device, std::optional<bool>,
                 std::optional<c10::MemoryFormat> format) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_generic(sizes, &device_allocator, kKeys, c10::dtype_or_default(type), format);
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides,
                         std::optional<c10::ScalarType> type, std::optional<c10::Layout>,
                         std::optional<c10::Device> device, std::optional<bool>) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_strided_generic(sizes, strides, &device_allocator, kKeys,
                                           c10::dtype_or_default(type));
}

void make_room(const at::Tensor& tensor) {
  if (tensor.numel() == 0) return;
  const size_t bytes = at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.itemsize(),
                                                        tensor.storage_offset());
  if (bytes > tensor.storage().nbytes()) resize_storage(tensor.storage(), bytes);
}

const at::Tensor& resize(const at::Tensor& tensor, c10::IntArrayRef sizes,
                         std::optional<c10::MemoryFormat> format) {
  if (tensor.sizes() != sizes) tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  if (format) tensor.unsafeGetTensorImpl()->empty_tensor_restride(*format);
  make_room(tensor);
  return tensor;  // NOLINT(bugprone-return-const-ref-from-parameter): torch's signature
}

at::Tensor& set_storage(at::Tensor& tensor, c10::Storage storage, int64_t offset, c10::IntArrayRef sizes,
                        c10::IntArrayRef strides) {
  TORCH_CHECK(storage.device() == tensor.device(), "a tensor on ", tensor.device(),
              " cannot have a storage on ", storage.device());
  c10::TensorImpl& impl = *tensor.unsafeGetTensorImpl();
  impl.set_storage_keep_dtype(std::move(storage));
  impl.set_storage_offset(offset);
  strides.empty() ? impl.set_sizes_contiguous(sizes) : impl.set_sizes_and_strides(sizes, strides);
  make_room(tensor);
  return tensor;
}

at::Tensor& set_empty(at::Tensor& tensor) {
  return set_storage(tensor, at::empty({0}, tensor.options()).storage(), 0, {0}, {});
}

void record_stream(at::Tensor& tensor, c10::Stream stream) {
  c10_npu::NPUCachingAllocator::recordStream(tensor.storage().data_ptr(), c10_npu::NPUStream(stream));
}

// These kernels of the CPU touch no data, and so serve any device.
void as_on_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  op.callBoxedForDispatchKey(c10::DispatchKey::CPU, *stack);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  library.impl("resize_", resize);
  library.impl("set_", set_empty);
  library.impl("set_.source_Storage_storage_offset", set_storage);
  library.impl("record_stream", record_stream);
  for (const char* name : {"as_strided", "view", "_reshape_alias", "unfold", "view_as_real",
                           "view_as_complex", "set_.source_Storage", "set_.source_Tensor", "is_set_to"})
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<as_on_cpu>());
}

TORCH_LIBRARY_FRAGMENT(jumar, library) {
  library.def("empty_cache", [] { framework::empty_cache(); });
  library.def("memory_use", [](int64_t device, bool reset_peaks) {
    const framework::MemoryUse use = framework::memory_use(static_cast<int>(device), reset_peaks);
    std::vector<int64_t> figures;
    for (const uint64_t bytes : {use.allocated, use.most_allocated, use.reserved, use.most_reserved})
      figures.push_back(static_cast<int64_t>(bytes));
    return figures;
  });
  library.def("on_cpu", on_cpu);
  library.def("format_cast", at_npu::native::npu_format_cast);
}

}  // namespace

c10::Allocator* pinned_allocator() {
  static auto* const allocator = new PinnedAllocator;
  return allocator;
}

void resize_storage(const c10::Storage& storage, size_t bytes) {
  TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
  const c10::DeviceGuard guard(storage.device());
  c10::DataPtr memory = device_allocator.allocate(bytes);
  device_allocator.copy_data(memory.get(), storage.data(), std::min(bytes, storage.nbytes()));
  storage.set_data_ptr_noswap(std::move(memory));
  storage.set_nbytes(bytes);
}

at::Tensor laid_out_as(const at::Tensor& tensor, c10::Storage storage) {
  const c10::DispatchKeySet keys =
      storage.device_type() == kNpu ? kKeys : c10::DispatchKeySet(c10::DispatchKey::CPU);
  at::Tensor result = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), keys, tensor.dtype());
  result.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(),
                                                      tensor.storage_offset());
  result._set_conj(tensor.is_conj());
  result._set_neg(tensor.is_neg());
  return result;
}

at::Tensor on_cpu(const at::Tensor& tensor) {
  if (tensor.is_cpu()) return tensor;
  const c10::Storage& storage = tensor.storage();
  // If an operator resizes it, the CPU's allocator gives it other memory.
  return laid_out_as(
      tensor, {c10::Storage::use_byte_size_t(), storage.nbytes(),
               c10::DataPtr(const_cast<void*>(storage.data()), c10::kCPU), c10::GetCPUAllocator(), true});
}

at::Tensor undefined_in(const at::Tensor& tensor) {
  at::Tensor flags = at::empty(tensor.sizes(), at::kBool);
  framework::find_undefined(view_of(tensor), flags.data_ptr<bool>());
  return flags;
}

void set_undefined(const at::Tensor& tensor, const at::Tensor& flags, bool was_computed) {
  if (tensor.numel() == 0) return;
  const at::Tensor dense = flags.defined() ? flags.expand(tensor.sizes()).contiguous() : flags;
  framework::set_undefined(view_of(tensor), flags.defined() ? dense.data_ptr<bool>() : nullptr, was_computed);
}

}  // namespace jumar::npu

at::Tensor at_npu::native::npu_format_cast(const at::Tensor& tensor, int64_t format) {
  // A single column of whole fractals, which is what a weight laid out by hand is, lies alike in NZ and ND.
  if (format == ACL_FORMAT_FRACTAL_NZ && tensor.dim() >= 2 && tensor.size(-2) % 16 == 0 &&
      tensor.size(-1) == (tensor.element_size() == 1 ? 32 : 16))
    return tensor.contiguous();
  TORCH_CHECK_NOT_IMPLEMENTED(format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW, "the private format ",
                              format, " is not supported by Jumar, whose tensors are all ND");
  return tensor;
}
