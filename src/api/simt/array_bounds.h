// Holds threads to the arrays and buffers of UB. They use plain pointers, which name no buffer.
#pragma once

#include "api/simt/spans.h"

namespace jumar::api::simt {

class ArrayBounds {
 public:
  explicit ArrayBounds(machine::Core& core);

  // Whether the span lies in one buffer.
  bool holds(const Span& span) {
    return (span.address >= begin_ && span.end() <= end_) || (find_buffer(span) && span.end() <= end_);
  }
  // For a span of which holds() has just said no.
  void report(const Span& span, diag::Site site);

  uint64_t allotted_bytes() const;

 private:
  bool find_buffer(const Span& span);

  machine::Core& core_;
  uintptr_t base_;
  uintptr_t begin_ = 0, end_ = 0;  // the buffer in which the last span started
  abi::BufferId buffer_ = 0;
};

}  // namespace jumar::api::simt
