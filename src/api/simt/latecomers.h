// In the copy that tries another winner (check/thread_winners.h), the threads that are held before their
// first atomic. They go on in the opposite order to that in which they came.
#pragma once

#include <vector>

#include "api/simt/threads.h"
#include "check/thread_winners.h"

namespace jumar::api::simt {

class Latecomers {
 public:
  // Holds the running thread until it is the last that came, and nobody else has long done anything new.
  void hold(Threads& threads, const std::function<uint64_t()>& progress) {
    const Threads::Thread* const self = &threads.current();
    held_.push_back(self);
    passes_ = kPassesForAllToCome;
    // A trial of one block, within this copy, must not wait for the other blocks.
    for (uint32_t idle = 0; idle < passes_ && check::other_winner::in_copy();) {
      const uint64_t before = progress();
      threads.current().repeats = 0;
      threads.wait(Threads::State::Polling);
      idle = held_.back() == self && progress() == before ? idle + 1 : 0;
    }
    std::erase(held_, self);
    passes_ = kPassesBetweenTwo;
  }

 private:
  static constexpr uint32_t kPassesForAllToCome = 16, kPassesBetweenTwo = 2;

  std::vector<const Threads::Thread*> held_;
  uint32_t passes_ = 0;
};

}  // namespace jumar::api::simt
