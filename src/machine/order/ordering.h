// What one core's fences order. This is the only code that knows what a flag or a barrier means to the
// checker, and it is where the fences of the vendor's compiler (--cce-auto-sync) are supplied.
//
// Each pipe has a clock of the ops known to be complete before its next one starts. A pipe starts its
// instructions in order but may overlap them, so even its own earlier work is unknown to it until a fence.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <utility>

#include "machine/order/clock.h"
#include "machine/order/programs.h"
#include "machine/order/tile_history.h"

namespace jumar::machine {

class Core;

class Ordering {
 public:
  explicit Ordering(Core& core);

  // Blocks are unordered, even on one core.
  void begin_block();

  // The core's name in clocks, for this block.
  uint32_t agent() const { return agent_; }
  const Clock& clock(Pipe pipe) const { return clocks_[index_of(pipe)]; }
  void acquire(Pipe pipe, const Clock& token) {
    clocks_[index_of(pipe)].merge(token);
    note_change(pipe);
  }
  // An op that starts as it is issued knows all that the scalar unit has waited for.
  void catch_up(Pipe pipe) {
    if (behind_scalar_[index_of(pipe)]) [[unlikely]]
      learn_from_scalar(pipe);
  }
  // What a waiter learns from a flag that `pipe` sets at `sequence`. The pipe itself learns nothing.
  Clock release(Pipe pipe, uint32_t sequence) const {
    Clock token = clock(pipe);
    token.advance(pipe, sequence);
    return token;
  }
  // The same for a store to GM, which may overtake its pipe's earlier work.
  Clock release_store(Pipe pipe, uint32_t sequence) const;
  void barrier(Pipe pipe, uint32_t sequence) {
    clocks_[index_of(pipe)].advance(pipe, sequence);
    note_change(pipe);
  }
  void barrier_all(uint32_t sequence);

  PastAccess describe(const Op& op, const char* name, Pipe pipe) const;
  PastAccess describe(const Op& op, const char* name, Pipe pipe, const isa::Access& access) const;

  // Enter accesses in the history, and announce what they depend on. An instruction has its effect between
  // the first two, unless native work has `completed` it.
  void begin(const Op& op, const isa::Instruction& instruction, bool completed);
  void finish(const Op& op, const isa::Instruction& instruction);
  void observe_scalar(const Op& op, const isa::Access& access, ScalarPath path);

  // The scalar unit's next store may fetch its line anew.
  void note_cache_flush() { filled_lines_ = {}; }

  // Whether this on-chip byte has been written, and not read since.
  bool is_unread(Space space, uintptr_t address) const;

  // The scalar unit polls and raises the flags of a SIMT function. The vendor's compiler gives such volatile
  // accesses no fence, or they would hang.
  void run_beside_vector_pipe() { beside_vector_pipe_ = true; }

  Programs& programs() { return programs_; }
  // As is_ordered, for an access of this core's to GM or to its group's L1.
  bool is_ordered_in_shared_memory(const PastAccess& earlier, const PastAccess& later,
                                   const Clock& clock) const;

  // Whether the vendor's compiler orders conflicting accesses from these pipes.
  static bool auto_sync_covers(Pipe earlier, Pipe later);

 private:
  struct Found {
    const isa::Access* access;
    size_t begin, end;  // of its entries in conflicts_
  };
  // GM is judged between rounds, too late for automatic fences. They go by each pipe's hull of accesses to
  // an allocation, as a compiler's alias analysis would.
  struct GlobalHull {
    const void* allocation;
    Pipe pipe;
    bool writes;
    uintptr_t low, high;
    uint32_t sequence;
  };

  void note_change(Pipe pipe) {
    if (pipe == Pipe::S) behind_scalar_.fill(true);
  }
  void learn_from_scalar(Pipe pipe);
  void search(const Op& op, std::span<const isa::Access> accesses, bool auto_synced);
  void keep_contested_bytes();
  void conclude(const Op& op, std::span<const isa::Access> accesses);
  void log_line_fill(PastAccess self, const isa::Region& stored);
  void judge_conflicts(const Op& op);
  void supply_global_fences(const Op& op, Pipe pipe, const isa::Access& access);
  void supply_fence(const Op& op, Pipe from, Pipe to);
  TileHistory& history_at(Space space, uintptr_t address);

  Core& core_;
  bool finds_dependences_;
  bool beside_vector_pipe_ = false;
  uint32_t agent_ = 0;
  std::array<Clock, kPipeCount> clocks_;
  std::array<bool, kPipeCount> behind_scalar_{};
  std::array<uint32_t, kPipeCount> last_started_{};
  std::array<uint32_t, kPipeCount> started_count_{};
  std::array<std::optional<TileHistory>, kSpaceCount> histories_;
  std::vector<GlobalHull> global_hulls_;
  Programs programs_;
  isa::Region filled_lines_;
  // Of the op that is running.
  PastAccess self_;
  bool auto_synced_ = false, touches_gm_ = false;
  std::map<size_t, std::string> contested_;  // by conflict: what a racing store had put in the bytes
  std::vector<Conflict> conflicts_;
  std::vector<Found> found_;
};

}  // namespace jumar::machine
