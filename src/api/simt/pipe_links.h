// In a mixed kernel, a flag in GM may pass between a SIMT thread and a scalar unit or a copy, and it orders
// the pipes' work before one function and after another. So the machine must hear of it too. To the machine a
// function is one instruction: a flag that a thread raises after a fence stands for all of it. If the
// function then lets other cores run, that instruction ends there and another begins.
#pragma once

#include <set>
#include <vector>

#include "machine/core.h"

namespace jumar::api::simt {

class PipeLinks {
 public:
  PipeLinks(machine::Core& core, size_t threads) : core_(core), fences_seen_(threads) {}

  void note_device_fence() { ++fences_; }
  // Whether the thread's next write is its first since a fence, and so may be a flag.
  bool follows_fence(uint32_t thread) { return std::exchange(fences_seen_[thread], fences_) != fences_; }
  bool has_fenced() const { return fences_ != 0; }
  // Just before the write.
  void publish(const isa::Access& flag);
  // Whether there was a publish() since the last call.
  bool take_published() { return std::exchange(published_, false); }
  void note_wait(uintptr_t address, size_t bytes) { awaited_.emplace(address, address + bytes); }
  // At an instruction's end. Another core's store may land between a thread's hook and its load, so this
  // cannot be done sooner.
  void acquire();

 private:
  machine::Core& core_;
  uint32_t fences_ = 0;
  bool published_ = false;
  std::vector<uint32_t> fences_seen_;
  std::set<std::pair<uintptr_t, uintptr_t>> awaited_;
};

}  // namespace jumar::api::simt
