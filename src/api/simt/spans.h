// Gathers the accesses of a SIMT function as the chip coalesces them. Neighbouring threads mostly make the
// same access at adjoining addresses, or at one, so nearly every access only lengthens a span. Whatever
// judges accesses then works on spans.
#pragma once

#include <array>
#include <bit>
#include <deque>
#include <span>
#include <vector>

#include "api/simt/turn.h"

namespace jumar::api::simt {

// This core's UB, or one allocation of GM.
struct Memory {
  uintptr_t begin, end;
  Space space;
  uint64_t last_store = 0;  // the serial number of its latest span that writes
  // By a thread whose accesses may race with this function's next; for UB, since the last barrier.
  bool written = false;
};

// What the threads of a span have in common, besides their place in the code.
struct Manner {
  static constexpr uint32_t kMostBytes = (1 << 27) - 1;

  uint64_t epoch : 32;
  uint64_t bytes : 27;
  uint64_t kind_index : 3;
  uint64_t quiet : 1;  // plain loads from memory that is not `written`
  uint64_t polls : 1;  // loads that wait for a flag that another pipe or core may raise

  isa::AccessKind kind() const { return static_cast<isa::AccessKind>(kind_index); }
  // It fits a register, as every access makes one and compares it.
  bool operator==(Manner other) const {
    return std::bit_cast<uint64_t>(*this) == std::bit_cast<uint64_t>(other);
  }
};

struct Span {
  static constexpr uint32_t kNone = UINT32_MAX;

  uintptr_t caller;
  Manner manner;
  uintptr_t address, last_address;  // of the first thread and of the last
  Memory* memory;
  uint16_t first_thread, end_thread;
  uint32_t joins;       // the span that holds earlier lanes of the same access of the first thread's warp
  bool posted = false;  // an atomic whose result goes unused
  bool told = false;    // the observers have heard of these quiet loads

  uintptr_t end() const { return last_address + manner.bytes; }
  uintptr_t address_of(uint32_t thread) const {
    return last_address == address ? address : address + uintptr_t{manner.bytes} * (thread - first_thread);
  }
};

class Spans {
 public:
  // A thread gives way after this many accesses, so that its neighbours follow while its spans are open and
  // its lines are in the host's cache.
  static constexpr uint32_t kAccessesPerTurn = 64;

  Spans(machine::Core& core, const Turn& turn);

  // Null unless the access lies wholly in this core's UB or in one GM allocation.
  Memory* locate(uintptr_t address, size_t bytes) {
    for (Memory* memory : recent_)
      if (holds(*memory, address, bytes)) return memory;
    return search(address, bytes);
  }

  // `turn` differs for each stretch that a thread runs. The result is valid until the next call.
  [[gnu::always_inline]] Span& add(Memory& memory, uintptr_t address, Manner manner, uintptr_t caller,
                                   uint16_t thread, uint32_t turn) {
    Place& place = places_[(caller ^ caller >> 6) % places_.size()];
    if (place.turn != turn) place.visits = 0;
    place.turn = turn;
    uint32_t& open = place.spans[place.visits++ % kAccessesPerTurn];
    if (open < spans_.size()) {
      Span& span = spans_[open];
      if (span.caller == caller && span.end_thread == thread && span.manner == manner &&
          span.memory == &memory && continues(span, address) &&
          // A load must not join a span from before a store that it may depend on.
          (manner.kind() != isa::AccessKind::Read || memory.last_store <= cleared_ + open)) {
        span.last_address = address;
        ++span.end_thread;
        return span;
      }
    }
    return begin(open, memory, address, manner, caller, thread);
  }

  void mark_returning(size_t index) {
    if (index < spans_.size()) spans_[index].posted = false;
  }

  bool full() const { return spans_.size() >= kMostSpans; }
  // In the order in which they began.
  std::span<const Span> all() const { return spans_; }
  std::span<Span> all() { return spans_; }
  void clear();
  // UB is the first.
  std::deque<Memory>& memories() { return memories_; }

 private:
  static constexpr size_t kMostSpans = 1 << 14;

  // The n-th visit of one thread to a place in the code goes with the n-th of the next.
  struct Place {
    uint32_t turn, visits;
    std::array<uint32_t, kAccessesPerTurn> spans;
  };

  static bool holds(const Memory& memory, uintptr_t address, size_t bytes) {
    return address >= memory.begin && address < memory.end && bytes <= memory.end - address;
  }
  static bool continues(const Span& span, uintptr_t address) {
    const bool adjoins = address == span.end(), repeats = address == span.address;
    if (span.end_thread - span.first_thread == 1) return adjoins || repeats;
    return span.last_address == span.address ? repeats : adjoins;
  }
  Memory* search(uintptr_t address, size_t bytes);
  Span& begin(uint32_t& open, Memory& memory, uintptr_t address, Manner manner, uintptr_t caller,
              uint16_t thread);

  const Turn& turn_;
  std::deque<Memory> memories_;
  std::array<Memory*, 4> recent_;
  size_t searches_ = 0;
  std::array<Place, 64> places_{};
  std::vector<Span> spans_;
  uint64_t cleared_ = 0;  // spans; with an index, it gives a serial number
};

}  // namespace jumar::api::simt
