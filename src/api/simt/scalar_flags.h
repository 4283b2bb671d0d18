// The flags by which a SIMT function and its own scalar unit hand work to each other.
//
//   scalar:  asc_vf_call<f>(...);  data = 7;  *full = 1;  while (*done == 0);  y = result;
//   thread:  while (*full == 0);   result = data;  fence;  *done = 1;
//
// A function runs until all its threads wait. It is then suspended, and goes on whenever the scalar unit has
// done something or waits itself. To the machine it is a series of instructions, parted at each suspension
// and after each fence that a flag follows. A thread's flag releases the last of those, and a scalar unit's
// all that the unit did or waited for. As between cores, only a load that proves to wait acquires anything.
// Threads may also wait for a flag that one of the core's copies stores.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "machine/native_work.h"
#include "machine/order/clock.h"

namespace jumar::api::simt {

class ScalarFlags final : public machine::NativeWork {
 public:
  explicit ScalarFlags(machine::Core& core) : NativeWork(core) {}

  // What the threads' flags release from now on.
  void set_release(machine::Clock clock) { release_ = std::move(clock); }
  // Just before a thread's volatile store or atomic.
  void note_thread_write(uintptr_t address, size_t bytes);
  bool has_thread_writes() const { return !by_threads_.empty(); }
  bool is_from_scalar_unit(uintptr_t address) const { return by_scalar_unit_.contains(address); }
  // Whether a copy has stored to the word, unknown to the vector pipe.
  bool has_copied_flag(uintptr_t address) const;
  // The words of UB that the scalar unit has waited on since the last call, with their sizes.
  std::map<uintptr_t, size_t> take_awaited() { return std::exchange(awaited_, {}); }
  // A thread has waited on the word.
  void acquire_for_threads(uintptr_t address);

  // From now on it hears of the scalar unit's accesses, until other native work begins.
  void watch_scalar_unit();
  bool claim(uintptr_t address, size_t bytes, isa::AccessKind kind, machine::ScalarPath path,
             uintptr_t caller) override;
  // Whether the scalar unit has stored or issued anything since it was last watched.
  bool scalar_unit_has_worked() const;

 private:
  struct Word {
    std::optional<machine::Clock> release;
    uint64_t replaced = 0, older = 0;  // by the last write; and the other value before that
    bool awaited = false;              // by the scalar unit
  };
  struct Trial {
    uintptr_t address;
    uint32_t loads = 0, idle_loads = 0, since_repeat = 0;
  };

  bool waits(uintptr_t address, size_t bytes, uintptr_t caller);
  void watch_trial(uintptr_t address, isa::AccessKind kind);

  std::optional<machine::Clock> release_;
  std::map<uintptr_t, Word> by_threads_;
  std::map<uintptr_t, machine::Clock> by_scalar_unit_;
  std::map<uintptr_t, size_t> awaited_;
  std::vector<uintptr_t> polled_;  // since the function last ran
  uint32_t sequence_ = 0;          // of the last op when it did
  bool stored_ = false;
  std::optional<Trial> trial_;
};

}  // namespace jumar::api::simt
