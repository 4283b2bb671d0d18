// The programs of a Triton or TileLang grid. A core runs several in turn, but the vendor's stack may run any
// two side by side, so in the user's arrays they are ordered only by their atomics: a program that uses the
// result of one follows all that other programs did before their atomics on that word.
#pragma once

#include <map>
#include <unordered_map>

#include "machine/observer.h"
#include "machine/order/clock.h"

namespace jumar::machine {

// Of one core. Its clocks have programs for agents, and count ops on the scalar pipe's row.
class Programs {
 public:
  // `sequence` is always that of the core's next op.
  void begin(uint32_t program, uint32_t sequence);
  // 0 for the workspace, and outside a tile kernel.
  uint32_t program_at(uint32_t sequence, uintptr_t address) const;
  // The compiler's own memory, which each core reuses from program to program.
  void set_workspace(uintptr_t begin, uintptr_t end) { workspace_ = {begin, end}; }

  void release(uintptr_t word, uint32_t sequence);
  void acquire(uintptr_t word, uint32_t sequence);
  // After a volatile load, which may be a poll whose store has long been made.
  void acquire_all(uint32_t sequence);
  bool has_acquired() const { return has_acquired_; }
  // Whether `later`, which is this core's, follows the program of `earlier`.
  bool orders(const PastAccess& earlier, const PastAccess& later) const;

  // The word that the scalar unit is updating with a plain load and store, in place of an atomic.
  uintptr_t atomic_word = 0;

 private:
  struct Stretch {
    uint32_t program = 0;
    Clock known;
    bool knows_all = false;
  };

  const Stretch& stretch_at(uint32_t sequence) const;
  Stretch& split(uint32_t sequence);

  std::map<uint32_t, Stretch> stretches_;  // by the sequence at which each starts; only the latest are kept
  std::unordered_map<uintptr_t, Clock> words_;
  std::pair<uintptr_t, uintptr_t> workspace_;
  bool has_acquired_ = false;
};

}  // namespace jumar::machine
