// Finds out whether a load is only a guess at a word that an atomic then tests again. Such a load may race
// with other atomics, since a stale value does no harm.
//
//   if (v > *top) asc_atomic_max(top, v);    a guess: a stale value only costs a needless atomic
//   asc_atomic_max(top, *top + 1);           data: a stale value loses a step
//
// The thread runs on alone in two copies of the process. In one, the word changes between the load and the
// atomic, and in the other just before the load. The load is a guess if both leave the word the same, and
// give the same addresses and values to the stores that both make.
//
// Only the atomic shows that a load is worth this. So a first copy runs on to the load's next execution, and
// if there is none, starts the function again. A verdict holds for the line of code.
#pragma once

#include <array>
#include <optional>

#include "api/scalar/update.h"
#include "api/simt/threads.h"
#include "machine/host/trial.h"

namespace jumar::api::simt {

class GuessTrial {
 public:
  enum class Verdict : uint8_t { Unknown, Guess, Data };

  // The running thread has loaded at `load`, a return address, and is about to make the atomic. Returns
  // nothing in the copy, and puts there the trial that must hear of all that follows.
  static std::optional<Verdict> judge(machine::Core& core, Threads& threads, uintptr_t load,
                                      const AtomicCall& atomic, std::unique_ptr<GuessTrial>& trial);

  // Just before each access. Returns whether the thread runs alone, and so needs no accounting.
  bool watch(uintptr_t address, size_t bytes, isa::AccessKind kind, uintptr_t caller);
  // Before watch(), for an atomic.
  void watch(const AtomicCall& atomic);
  // The threads may be waiting for another core, which does not run here.
  void note_idle();
  [[noreturn]] void start_again();

 private:
  enum class Phase : uint8_t { Seeking, Stale, Fresh };
  struct Write {
    uintptr_t caller, address;
    uint64_t value;
  };
  struct Effects {
    uint64_t changed_to, word;  // what another thread makes of the word, and what this one leaves
    size_t count;
    std::array<Write, 16> writes;
  };

  GuessTrial(Threads& threads, uintptr_t load, const AtomicCall& atomic);
  void try_load(uintptr_t address);
  void settle();
  [[noreturn]] void conclude();

  Threads& threads_;
  const uintptr_t load_;
  const AtomicCall atomic_;
  const uint32_t thread_;
  const uint64_t value_;  // that led to the atomic
  Phase phase_ = Phase::Seeking;
  bool started_again_ = false, word_is_final_ = false;
  uint32_t tries_ = 0, idle_passes_ = 0, accesses_ = 0;
  uintptr_t word_ = 0;
  size_t unsettled_bytes_ = 0;  // of the last write, whose value is not known yet
  Effects own_{};
  machine::Shared<Effects> stale_;
};

}  // namespace jumar::api::simt
