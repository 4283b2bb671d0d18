// What the user has told an object, and the jobs that follow from it.
#pragma once

#include <array>

#include "library/matmul/job.h"
#include "machine/core.h"

namespace jumar::matmul {

struct Settings {
  struct Input {
    abi::Operand tensor;
    bool transposed = false;
    std::optional<uint64_t> constant;
    bool staged = false;  // the user's tensor is in UB, and `tensor` is its copy in GM
  };
  static constexpr size_t kInputCount = static_cast<size_t>(api::Input::SparseIndex) + 1;

  std::optional<Input>& operator[](api::Input which) { return inputs[static_cast<size_t>(which)]; }
  const std::optional<Input>& operator[](api::Input which) const {
    return inputs[static_cast<size_t>(which)];
  }

  api::Description description;
  std::optional<TCubeTiling> tiling;  // with the shapes that were set since
  int32_t c_columns = 0;
  bool has_new_factors = false;  // A or B was set after the last product
  bool has_new_parts = false;    // so was the bias, or the shape of this core's part
  bool bias_disabled = false;
  std::array<std::optional<Input>, kInputCount> inputs;
  std::optional<uint64_t> quant;
  uint64_t callback_info = 0, callback_data = 0;
  bool has_callback_data = false;
  std::optional<abi::Operand> scratch;  // in UB; dav-2002 only
};

// Reports what is missing or contradictory, and ends the launch if nothing can be computed.
Job make_job(machine::Core& core, const Settings& settings);

// The bytes of an input that the job reads, counted from its start.
int64_t input_bytes(const Job& job, api::Input which);

// One product of a batch.
struct BatchItem {
  SharedJob job;
  Canvas c;
};

// The products of one round of a batch. `job` is the first of the first round; `c` is where that one goes.
std::vector<BatchItem> list_batch(machine::Core& core, const Job& job, const TCubeTiling& tiling,
                                  const api::Batch& batch, uint32_t round, const Canvas& c);

// A number that no other job of the core's group has.
uint64_t new_serial(machine::Core& core);

}  // namespace jumar::matmul
