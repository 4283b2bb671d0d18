// What torch extensions use of torch_npu. Each of its usual header names leads here.
#pragma once

#include <ATen/ATen.h>
#include <ATen/ScalarOps.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>

#include <functional>
#include <string>
#include <vector>

#include "acl/acl.h"

// As by default on a device, these say nothing. A failure also reaches the caller as a code or an exception.
#define ASCEND_LOGD(...) static_cast<void>(0)
#define ASCEND_LOGI ASCEND_LOGD
#define ASCEND_LOGW ASCEND_LOGD
#define ASCEND_LOGE ASCEND_LOGD

// Extensions count on torch_npu's headers for these.
using std::string;  // NOLINT(google-global-names-in-headers)
using std::vector;  // NOLINT(google-global-names-in-headers)

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)

namespace c10_npu {

class NPUStream {
 public:
  explicit NPUStream(c10::Stream stream) : stream_(stream) {}

  // torch_npu's argument says whether its queue of launches is emptied first. There is none here.
  aclrtStream stream(bool = true) const;
  operator aclrtStream() const { return stream(); }
  operator c10::Stream() const { return stream_; }
  bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

  c10::Stream unwrap() const { return stream_; }
  c10::StreamId id() const { return stream_.id(); }
  c10::Device device() const { return stream_.device(); }
  c10::DeviceIndex device_index() const { return stream_.device_index(); }
  bool query() const { return stream_.query(); }
  void synchronize() const { stream_.synchronize(); }

 private:
  c10::Stream stream_;
};

NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1);
NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1);
NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1);
void setCurrentNPUStream(NPUStream stream);

c10::DeviceIndex device_count();
c10::DeviceIndex current_device();
void set_device(c10::DeviceIndex device);
inline aclError GetDevice(int32_t* device) {
  *device = static_cast<uint8_t>(current_device());
  return ACL_SUCCESS;
}
inline aclError SetDevice(c10::DeviceIndex device) {
  set_device(device);
  return ACL_SUCCESS;
}

struct NPUGuard : c10::DeviceGuard {
  using DeviceGuard::DeviceGuard;
  explicit NPUGuard(c10::DeviceIndex device) : DeviceGuard({c10::kPrivateUse1, device}) {}
};
using OptionalNPUGuard = c10::OptionalDeviceGuard;
using NPUStreamGuard = c10::StreamGuard;

namespace NPUCachingAllocator {
void recordStream(const c10::DataPtr& memory, NPUStream stream);
}

}  // namespace c10_npu

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return c10::kPrivateUse1; }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && tensor.is_privateuseone(); }

}  // namespace torch_npu::utils

namespace at_npu::native {

// The function runs at once. What it launches is still a command of its stream.
class OpCommand {
 public:
  using Function = std::function<int()>;

  OpCommand& Name(const std::string& name) {
    name_ = name;
    return *this;
  }
  OpCommand& SetCustomHandler(Function function) {
    function_ = std::move(function);
    return *this;
  }
  void Run() { RunOpApi(name_, function_); }

  static void RunOpApi(const std::string& name, const Function& function, bool synchronize = false);
  static void RunOpApiV2(const std::string& name, const Function& function, bool synchronize = false) {
    RunOpApi(name, function, synchronize);
  }

 private:
  std::string name_;
  Function function_;
};

// Every tensor is in a plain format. A private one, such as NZ, is refused if it would move elements.
at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format);
inline int64_t get_npu_format(const at::Tensor&) { return ACL_FORMAT_ND; }
inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                    bool = false) {
  return npu_format_cast(at::empty(sizes, options), format);
}

struct OpPreparation {
  static at::Tensor apply_tensor_without_format(const at::Tensor& like) {
    return at::empty(like.sizes(), like.options());
  }
  static at::Tensor apply_tensor_without_format(const at::Tensor& like, c10::IntArrayRef sizes) {
    return at::empty(sizes, like.options());
  }
  static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
    return at::empty(sizes, options);
  }
};

}  // namespace at_npu::native

#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
