// In a mixed kernel, a flag in GM may pass between a SIMT thread and a scalar unit or a copy, and it orders
// the pipes' work before one function and after another. So the machine must hear of it too. To the machine a
// function is one instruction: a flag that a thread raises after a fence stands for all of it. If the
// function then lets other cores run, that instruction ends there and another begins.
#pragma once

#include <set>
#include <vector>

#include "machine/core.h"
#include "machine/order/flag_words.h"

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
  // Whether a copy or a scalar unit has stored to the word, unknown to the vector pipe.
  bool has_news(uintptr_t address, size_t bytes) const;
  // Not in a load's own hook, as another core's store may land between that and the load.
  void acquire();

 private:
  std::vector<machine::FlagStores> unknown_stores(uintptr_t begin, uintptr_t end) const;

  machine::Core& core_;
  uint32_t fences_ = 0;
  bool published_ = false;
  std::vector<uint32_t> fences_seen_;
  std::set<std::pair<uintptr_t, uintptr_t>> awaited_;
};

}  // namespace jumar::api::simt
