// torch's "npu": a PrivateUse1 back end on Jumar's devices. build.py compiles it for the user's torch.
#pragma once

#include <torch/library.h>

#include "jumar/abi/framework.h"
#include "torch_npu.h"

namespace jumar::npu {

namespace framework = abi::framework;

constexpr c10::DeviceType kNpu = c10::kPrivateUse1;

// Throws what the runtime has to say of a failed call.
void check(aclError status);

inline aclrtStream current_stream(c10::DeviceIndex device = -1) {
  return c10_npu::getCurrentNPUStream(device);
}
bool is_capturing(aclrtStream stream);
void synchronize(aclrtStream stream);

// While it lives, the thread does the work of the stream.
class Work {
 public:
  explicit Work(aclrtStream stream) { framework::jumar_begin_work(stream); }
  ~Work() { framework::jumar_end_work(); }
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
};

// For the replays of the graph that the stream is capturing.
void capture(aclrtStream stream, std::function<void()> work);

c10::Allocator* pinned_allocator();
void resize_storage(const c10::Storage& storage, size_t bytes);

// A tensor of that storage, which has the other's type, shape and strides.
at::Tensor laid_out_as(const at::Tensor& tensor, c10::Storage storage);
// A CPU tensor in the same memory.
at::Tensor on_cpu(const at::Tensor& tensor);
inline framework::View view_of(const at::Tensor& tensor) {
  return {const_cast<void*>(tensor.const_data_ptr()), tensor.itemsize(), tensor.sizes().size(),
          tensor.sizes().data(), tensor.strides().data()};
}
// A flag for each element, on the CPU.
at::Tensor undefined_in(const at::Tensor& tensor);
// With no flags, every element is defined.
void set_undefined(const at::Tensor& tensor, const at::Tensor& flags, bool was_computed);

// As work of a stream. `is_pending` if one is in pinned memory, and the host does not wait.
void copy_elements(const at::Tensor& from, const at::Tensor& to, bool is_pending);

const at::Generator& default_generator(c10::DeviceIndex device);
at::Generator new_generator(c10::DeviceIndex device);
// A CPU generator for one operator. It moves the device's generator on.
at::Generator next_on_cpu(const at::Generator& generator);

}  // namespace jumar::npu
