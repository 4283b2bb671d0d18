// The memory accesses of one SIMT function. They become spans, which give its footprint and its cost, and
// events, which the checks hear of. Most loads need no event of their own: see ThreadEvent::Kind::QuietLoads.
#pragma once

#include <unordered_map>

#include "api/simt/array_bounds.h"
#include "api/simt/event_log.h"
#include "api/simt/footprint.h"
#include "api/simt/tally.h"
#include "api/simt/threads.h"
#include "api/simt/turn.h"

namespace jumar::api::simt {

class Accesses {
 public:
  using Event = machine::ThreadEvent;

  Accesses(machine::Core& core, Threads& threads, EventLog& log, Turn& turn, bool mixed);

  Memory* locate(uintptr_t address, size_t bytes) { return spans_.locate(address, bytes); }

  struct Load {
    uintptr_t address, caller;
    uint32_t thread;
  };

  // The running thread is about to make this access.
  [[gnu::always_inline]] Span& add(Memory& memory, uintptr_t address, uint32_t bytes, isa::AccessKind kind,
                                   bool is_volatile, uintptr_t caller) {
    const bool loads = kind == isa::AccessKind::Read;
    const bool quiet = loads && !is_volatile && !memory.written && !(flushes && may_poll(memory, caller));
    Manner manner{threads_.current().epoch, bytes, index_of(kind), quiet, false};
    if (log_.enabled()) {
      if (loads) recent_loads_[load_count_++ % recent_loads_.size()] = {address, caller, threads_.index()};
      if (!manner.quiet) manner.polls = tell(memory, address, manner, is_volatile, caller);
    }
    return spans_.add(memory, address, manner, caller, threads_.index(), threads_.turn());
  }

  // Of all threads. They are kept only while the log is enabled.
  std::array<Load, 4> recent_loads() const { return recent_loads_; }
  // Whether this plain load has proved to be a wait.
  bool polls(uintptr_t caller) const;
  void mark_returning(size_t span) { spans_.mark_returning(span); }
  size_t number_of(const Span& span) const { return &span - spans_.all().data(); }
  diag::Site site_of(uintptr_t caller);

  uint64_t allotted_ub() const { return bounds_.allotted_bytes(); }

  bool full() const { return spans_.full(); }
  void close_spans();
  void barrier();
  // Other functions may have written since this one last had the turn.
  void begin_turn();

  void describe(isa::SimtWork& work) const { tally_.describe(work); }
  // Gives it the accesses since the last call.
  void describe(isa::NativeInstruction& instruction) { std::exchange(footprint_, {}).describe(instruction); }

  // The threads may flush the data cache, and so any plain load of GM may be a wait.
  bool flushes = false;
  machine::PausedRead next_read;                   // what the checks are told of it
  Event::Caching caching = Event::Caching::Words;  // of the next store

 private:
  struct Sites {
    std::array<std::pair<uintptr_t, diag::Site>, 256> by_caller{};
  };

  bool may_poll(const Memory& memory, uintptr_t caller) const;
  bool tell(Memory& memory, uintptr_t address, Manner manner, bool is_volatile, uintptr_t caller);
  void begin_writing(Memory& memory);
  void tell_quiet_loads(const Memory* only = nullptr);

  Threads& threads_;
  EventLog& log_;
  Turn& turn_;
  Sites& sites_;
  Spans spans_;
  ArrayBounds bounds_;
  Footprint footprint_;
  Tally tally_;
  std::array<Load, 4> recent_loads_{};
  size_t load_count_ = 0;
  struct {
    void* place;
    size_t bytes;
    uint64_t true_value;
  } changed_word_{};  // by a trial, for the last read
  const bool mixed_;
  std::set<uintptr_t> flags_;  // the words of UB that threads wait on, in a mixed kernel
  std::unordered_map<uintptr_t, bool> plain_polls_;  // by caller: what the checks said last
};

}  // namespace jumar::api::simt
