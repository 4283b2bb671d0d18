// The GM that `SetWorkspace` gives an object, where results wait until the vector core fetches them.
#pragma once

#include <optional>

#include "machine/core.h"

namespace jumar::matmul {

class Workspace {
 public:
  explicit Workspace(machine::Core& core) : core_(core) {}

  void set(const abi::Operand& memory) { memory_ = memory; }
  bool is_set() const { return memory_.has_value(); }
  abi::Operand start() const { return memory_.value_or(abi::Operand{}); }

  // Takes `bytes` for the tiles of an `Iterate<false>` whose C is in `result_space`, or reports why it
  // cannot.
  bool claim(Space result_space, int64_t bytes);
  void release();

 private:
  bool suits(Space result_space, int64_t bytes) const;

  machine::Core& core_;
  std::optional<abi::Operand> memory_;
};

}  // namespace jumar::matmul
