// Fences as a user would write them, for fixes.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "arch/soc.h"
#include "diag/names.h"
#include "isa/fence.h"
#include "machine/memory/buffer_table.h"

namespace jumar::check {

// Picks event ids that a fence added to the kernel can use without disturbing the kernel's own.
class FenceWriter {
 public:
  void note(const isa::Fence& fence) {
    if (fence.kind == isa::FenceKind::SetFlag && fence.origin == isa::FenceOrigin::User)
      used_ids_[index_of(fence.from) * kPipeCount + index_of(fence.to)] |= 1U << fence.id;
  }
  // Takes in one core's fences and buffers.
  void merge(const FenceWriter& other, const machine::BufferTable& buffers);

  // The narrowest statements that make `to` wait for all earlier work of `from`.
  std::vector<std::string> lines(const arch::Architecture& chip, Pipe from, Pipe to) const;

 private:
  std::array<uint8_t, kPipeCount * kPipeCount> used_ids_{};
  bool uses_queues_ = false;
};

// "an MTE2_V flag", "PipeBarrier<PIPE_V>".
std::string name_of_fence(const arch::Architecture& chip, Pipe from, Pipe to);

}  // namespace jumar::check
