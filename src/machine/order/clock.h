// A vector clock: for each pipe of each agent, the last op that is known to be complete. An agent is one
// core during one block, so blocks that happen to share a core learn nothing from that.
#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "diag/names.h"

namespace jumar::machine {

// Knowledge of the owner's own pipes changes with every flag. Knowledge of other agents changes only at a
// cross-core wait, so it is an immutable radix tree whose nodes clocks share. A merge visits only the nodes
// that differ, which keeps a chain of atomics through 65,535 blocks linear.
class Clock {
 public:
  using Row = std::array<uint32_t, kPipeCount + 1>;  // padded for vector code
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  Clock() = default;
  explicit Clock(uint32_t owner) : owner_(owner) {}

  uint32_t own(Pipe pipe) const { return own_[index_of(pipe)]; }
  uint32_t known(uint32_t agent, Pipe pipe) const {
    return agent == owner_ ? own(pipe) : others_ ? row_of_other(agent)[index_of(pipe)] : 0;
  }
  // The last op of any pipe. The agent's scalar unit had got that far.
  uint32_t latest(uint32_t agent) const {
    return std::ranges::max(agent == owner_ ? own_ : row_of_other(agent));
  }

  void advance(Pipe pipe, uint32_t sequence) {
    own_[index_of(pipe)] = std::max(own_[index_of(pipe)], sequence);
  }

  [[gnu::always_inline]] void merge(const Clock& other) {
    if (other.owner_ != owner_) return merge_foreign(other);
    raise(own_, other.own_);
    if (other.others_ && other.others_ != others_) merge_tree(other.others_);
  }

  // Forgets what `other` does not know too.
  void intersect(const Clock& other);

  // Clocks that were built apart may be equal and still differ by this test.
  bool operator==(const Clock&) const = default;

  static void raise(Row& row, const Row& other) {
    Row raised = other;  // a copy, which cannot overlap `row`
    for (size_t pipe = 0; pipe < row.size(); ++pipe) raised[pipe] = std::max(row[pipe], raised[pipe]);
    row = raised;
  }

 private:
  const Row& row_of_other(uint32_t agent) const;
  void merge_foreign(const Clock& other);
  void merge_tree(const Tree& tree);

  uint32_t owner_ = 0;
  Row own_{};
  Tree others_;
};

}  // namespace jumar::machine
