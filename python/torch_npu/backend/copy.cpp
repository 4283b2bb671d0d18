// Copies to, from and within a device.
#include "backend.h"

namespace jumar::npu {
namespace {

at::Tensor copy_from(const at::Tensor& from, const at::Tensor& to, bool non_blocking) {
  if (to.numel() == 0) return to;
  const bool has_host = from.is_cpu() || to.is_cpu();
  const aclrtStream stream = current_stream((from.is_cpu() ? to : from).device().index());
  const bool is_pending =
      has_host && non_blocking && framework::is_pinned((from.is_cpu() ? from : to).const_data_ptr());
  const bool waits = has_host && !is_pending;
  if (!waits && is_capturing(stream)) {
    capture(stream, [=, from = laid_out_as(from, from.storage()), to = laid_out_as(to, to.storage())] {
      const c10::InferenceMode no_gradients;
      copy_elements(from, to, is_pending);
    });
    return to;
  }
  if (waits) synchronize(stream);
  // A copy between two devices follows the work of both, and both wait for it.
  const auto order = [&](const at::Tensor& first, const at::Tensor& then) {
    if (has_host || from.device() == to.device()) return;
    c10::Event event(kNpu);
    event.record(c10_npu::getCurrentNPUStream(first.device().index()));
    event.block(c10_npu::getCurrentNPUStream(then.device().index()));
  };
  order(to, from);
  {
    const Work work(stream);
    copy_elements(from, to, is_pending);
  }
  order(from, to);
  if (waits) synchronize(stream);
  return to;
}

at::Tensor copy_and_resize(const at::Tensor& from, const at::Tensor& to) {
  return copy_from(from, to.resize_(from.sizes()), false);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("_copy_from", copy_from);
  library.impl("_copy_from_and_resize", copy_and_resize);
}

// torch would resolve these bits by a copy, which comes back here.
TORCH_LIBRARY_IMPL(aten, Conjugate, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}
TORCH_LIBRARY_IMPL(aten, Negative, library) {
  library.impl("_copy_from", torch::CppFunction::makeFallthrough());
}

}  // namespace

void copy_elements(const at::Tensor& from, const at::Tensor& to, bool is_pending) {
  constexpr const char* kName = "copy_";
  const bool defined = framework::access(kName, view_of(from), false);
  framework::access(kName, view_of(to), true);
  const at::Tensor undefined = defined || to.is_cpu() ? at::Tensor() : undefined_in(from);
  if (to.is_cpu()) framework::receive(kName, view_of(from));
  on_cpu(to).copy_(on_cpu(from));
  if (!to.is_cpu()) set_undefined(to, undefined, true);
  if (is_pending) framework::leave_pending(kName, view_of(to.is_cpu() ? to : from), to.is_cpu());
}

}  // namespace jumar::npu
