// Copies that the runtime makes within a device, for a call that needs a tensor in another layout.
#pragma once

#include "runtime/acl/host_call.h"

namespace jumar::runtime {

struct View {
  void* data;
  std::vector<int64_t> strides;  // in elements; none if it is dense
};

// As a command of the stream, which holds on to `kept`.
void copy_view(HostCall& call, Stream& stream, const View& to, const View& from,
               const std::vector<int64_t>& shape, size_t element_bytes, const std::shared_ptr<void>& kept);

// The strides of a dense tensor in row-major order.
std::vector<int64_t> dense_strides(const std::vector<int64_t>& shape);

}  // namespace jumar::runtime
