// What the threads of a SIMT function do, as the checks hear of it: in batches, in the order that it
// happened.
//
// Each thread counts epochs. Its epoch rises whenever another thread could learn what it has done so far: at
// a barrier, a warp operation or a memory fence. Epochs run on through the functions of one block.
#pragma once

#include <optional>
#include <span>

#include "diag/site.h"
#include "jumar/abi/copy.h"
#include "jumar/abi/simt.h"

namespace jumar::machine {

struct ThreadEvent {
  using Caching = abi::vector::simt::Caching;

  enum class Kind : uint8_t {
    Load,
    Store,   // of at most 8 bytes; a longer one comes in pieces
    Update,  // an atomic
    // Loads from memory that no thread has written yet. They come late, but before that memory's FirstWrite.
    // `threads` neighbours took part, `value` bytes apart. The memory ends at `before`.
    QuietLoads,
    FirstWrite,  // is about to change the memory that ends at `before`: UB, or an allocation of GM
    Guess,       // the loads at `site` only prepare the atomic at site `value`, which tests the word again

    // These start `epoch` for their threads: those of the mask `value`, in the warp that starts at `thread`.
    WarpCall,
    BlockFence,
    DeviceFence,
    Barrier,  // for all threads; `thread` is the first that waited at `site`
    // The next Barrier lacks `threads` threads. The first of them waits at `site`, or has ended if none.
    Absence,

    Begin,  // of a function of `threads` threads, at `epoch`
    // The function has begun to use GM atomics, volatile GM or device fences, by which blocks order each
    // other. From now on no other such function runs at the same time as this one.
    Talk,
    Learn,  // a thread has waited for a copy or a scalar unit, and the vector pipe now knows what that did
    Relay,  // the scalar unit has waited on the `bytes` at `address` in UB, and its flags pass on what it
            // learnt
    BareRound,  // only in a trial: `thread` repeats a loop whose one branch is its exit
    End,
  };

  Kind kind;
  bool global = false;  // in GM, and not UB
  bool is_volatile = false;
  bool swaps = false;                         // an exchange, or a compare-and-swap
  abi::Atomic operation = abi::Atomic::None;  // if it is a sum, a maximum or a minimum
  bool result_used = false;                   // of an atomic
  Caching caching = Caching::Words;           // of a store
  uint16_t thread = 0, threads = 1;
  uint32_t bytes = 0;
  uint32_t epoch = 0;
  diag::Site site;
  uintptr_t address = 0;
  uint64_t value = 0, before = 0;  // a write's bytes, and those that it replaced
};

// The thread of a batch's last event is about to get the value of an atomic, a volatile load, or a
// plain load in a kernel that flushes the data cache.
struct PausedRead {
  uint64_t result = 0;                 // of the atomic. Only a trial may change it.
  uint64_t steps = 0;                  // that the thread has run
  bool spins = false;                  // the thread may be waiting for its scalar unit
  bool relayed = false;                // the scalar unit has stored to the word
  std::optional<uint64_t> true_value;  // a trial has changed the word for this read alone
  bool waits = false;  // the checks' answer: the code repeats this read until the value changes
};

struct ThreadEvents {
  std::span<const ThreadEvent> events;
  PausedRead* paused = nullptr;
};

}  // namespace jumar::machine
