// Where a job's inputs stay on their way through L1 and L0.
#pragma once

#include "arch/soc.h"
#include "library/matmul/job.h"

namespace jumar::matmul {

struct FactorPlan {
  int64_t outer = 0, k = 0;  // the size of a panel: what one copy brings into L1
  int64_t panels = 0;        // 0 if the user has put the factor in L1
  int64_t value_bytes = 0;   // a panel's values; its scales or sparse indices follow them
  int64_t panel_bytes = 0;
  int64_t l0_blocks = 1;

  int64_t l1_bytes() const { return panels * panel_bytes; }
  bool operator==(const FactorPlan&) const = default;
};

struct Plan {
  Span l1;
  FactorPlan a, b;
  int64_t bias_bytes = 0, quant_bytes = 0;

  int64_t l1_bytes() const { return a.l1_bytes() + b.l1_bytes() + bias_bytes + quant_bytes; }
  bool operator==(const Plan&) const = default;
};

// The bytes that a block of a factor takes in L1 or L0.
int64_t block_bytes(const Factor& factor, int64_t outer, int64_t k);

// Follows the job's tiling, but buffers less if that is what it takes to fit in `l1`. The result may still
// be too large.
Plan make_plan(const Job& job, const arch::Architecture& chip, Span l1);

}  // namespace jumar::matmul
