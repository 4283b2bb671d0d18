// Tells whether the result of an atomic orders a core after the atomics before it. It does if the core would
// have acted otherwise had it come first: then no timing lets it make these accesses early.
//
//   if (AtomicAdd(count, 1) == last) sum(parts);   takes another path
//   take(stack[AtomicAdd(top, -1)]);               reads other bytes
//   log[AtomicAdd(next, 1)] = other_cores_data;    reads the same bytes, whichever ticket it gets
#pragma once

#include <optional>

#include "machine/order/wait_trial.h"

namespace jumar::machine {

class ResultTrial final : public CoreTrial {
 public:
  struct Path {
    bool is_whole = false;  // it reaches the end of the block
    uint64_t hash = 0;      // of the lines that touch GM, and of the addresses that they read

    bool is_same_as(const Path& other) const { return is_whole && other.is_whole && hash == other.hash; }
  };

  // Returns nothing in the copy, where `trial` is then set.
  static std::optional<Path> run(std::unique_ptr<CoreTrial>& trial);

  explicit ResultTrial(Path& shared) : path_(shared) {}

  bool note_access(diag::Site site, const isa::Access& access) override;
  void note_block_end() override { path_.is_whole = true; }

 private:
  Path& path_;
};

}  // namespace jumar::machine
