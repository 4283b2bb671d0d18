// Carries an object's inputs and results between a vector core's UB and GM, where the cube core can reach
// them. The GM is part of the system workspace.
#pragma once

#include <array>

#include "library/matmul/settings.h"

namespace jumar::matmul {

class Courier {
 public:
  explicit Courier(machine::Core& core) : core_(core) {}

  // Replaces each input that is in UB by a copy in GM. A batch may read all of its tensors.
  void send_inputs(Settings& settings, const Job& job, bool batch);

  // Whether this result must come by way of GM.
  bool carries(const api::Description& description, const Canvas& result) const;
  // Where it then waits, with room for at least `bytes`.
  abi::Operand result_area(int64_t bytes = 0) { return area(result_, bytes); }
  // Holds the next request back until this core has finished with the memory that the result will go to.
  void prepare(bool directly_to_ub);
  void fetch(const Canvas& from, const Canvas& to);
  // The same, with the fences that let the vector unit use `to` before and after.
  void fetch_now(const Canvas& from, const Canvas& to);
  // From GM to GM, by way of the UB that the TPipe has not given out.
  void forward(const Canvas& from, const Canvas& to);

 private:
  abi::Operand area(abi::Operand& kept, int64_t bytes);

  machine::Core& core_;
  std::array<abi::Operand, Settings::kInputCount> inputs_{};
  abi::Operand result_;
};

}  // namespace jumar::matmul
