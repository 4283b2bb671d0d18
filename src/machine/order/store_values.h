// Tells whether stores that race put the same values in the bytes that they share. The GM history is judged
// between rounds, when only the last value is left, so stores are compared here as they happen.
//
// An instruction's store is announced first. If it races with an earlier one, it runs while no other store
// does, and the bytes are compared before and after. The scalar unit and SIMT threads store natively, and are
// heard of afterwards, so what they stored is kept in a copy for the next store to be compared with.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "machine/order/access_history.h"
#include "machine/order/equal_stores.h"

namespace jumar::machine {

class StoreValues {
 public:
  enum class Verdict : uint8_t { Equal, Unsure, Different };

  // Two stores that race, and some bytes in which their values differ.
  struct Difference {
    PastAccess earlier, later;
    Space space;
    uintptr_t begin, end;
  };

  explicit StoreValues(size_t groups) : running_(groups) {}

  static bool is_watched(const Core& core, const isa::Access& access);

  // Has the effect of an instruction, of which `self` describes all but the access.
  void run(Core& core, const PastAccess& self, const isa::Instruction& instruction);
  // For native stores. `began` is what now() gave before the first of them.
  void note_native(Core& core, const PastAccess& self, const isa::Access& access, uint32_t began);
  uint32_t now() const { return now_.load(std::memory_order_relaxed); }

  // On the racing stores of two lines, so far. No core may be running.
  Verdict verdict(diag::Site one, diag::Site other, unsigned threads) const;
  // The first of each pair of lines. The history lacks one whose earlier store an equal one had replaced.
  const std::vector<Difference>& differences() const { return differences_; }
  // For a read that races with a store; see EqualStores.
  bool is_harmless(const Dependence& race) const;

 private:
  struct Free {
    void operator()(std::byte* bytes) const { std::free(bytes); }
  };
  struct Memory {
    Memory(uintptr_t first, size_t size) : begin(first), bytes(size), stores(first), replaced(first) {}

    uintptr_t begin;
    size_t bytes;
    AccessHistory stores;    // an access's ordinal is now() if it is native, and 0 if not
    AccessHistory replaced;  // by equal stores that raced with them
    bool has_replaced = false;
    std::unique_ptr<std::byte[], Free> native_values;
  };
  struct Tally {
    uint64_t equal = 0, different = 0;
    uint64_t unsure = 0;  // equal, but one may have been read back after the other had replaced it
  };

  struct alignas(64) Running {
    std::atomic<bool> store = false;
  };
  struct Race {
    PastAccess earlier;
    uintptr_t begin, end;
    Memory* memory;
    Space space;
    bool is_latest;  // rather than replaced
  };

  Memory& memory_of(Core& core, const isa::Access& access);
  void find_races(Core& core, Memory& memory, const PastAccess& self, const isa::Access& access);
  void count(const Race& race, const PastAccess& self, uint64_t Tally::* outcome);

  mutable std::mutex mutex_;
  std::atomic<uint32_t> now_ = 0;
  std::vector<Running> running_;  // by group
  std::atomic<bool> has_races_ = false;
  std::map<uintptr_t, Memory> memories_;
  std::vector<Race> races_;
  // The ordered stores of the same line that the running one replaces. A cube core repeats its stores when
  // both of its vector cores run work that was written for one.
  std::vector<Race> repeats_;
  std::set<std::pair<uint32_t, diag::Site>>
      changing_;  // by group: the lines that have been seen not to repeat
  EqualStores equal_stores_;
  std::vector<Difference> differences_;
  std::map<std::pair<diag::Site, diag::Site>, Tally> tallies_;  // by two sites, and by each with nowhere
};

}  // namespace jumar::machine
