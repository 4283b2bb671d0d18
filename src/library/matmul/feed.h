// Brings the base blocks of one factor from GM through L1 into L0A or L0B.
#pragma once

#include "library/matmul/plan.h"
#include "library/matmul/slots.h"

namespace jumar::matmul {

// Copies `bytes` from GM into L1, and no more.
void copy_row_to_l1(const char* name, const abi::Operand& l1, const abi::Operand& gm, int64_t bytes);

class Feed {
 public:
  Feed(machine::Core& core, Space l0);

  void arrange(const FactorPlan& plan, int64_t l1_offset);
  void drain();

  // Where the block is in L0, once it is ready for Mmad. `copy_in` may replace the copy into L1.
  abi::Operand block(const Job& job, const Factor& factor, Span outer, Span k, api::CopyIn copy_in);

 private:
  // A part of a factor in L1, in fractals.
  struct Panel {
    Span outer, k;
    Stored values;
    abi::Operand companion;  // its scales or sparse indices
    Span companion_outer, companion_k;
  };

  Panel panel_of(const Job& job, const Factor& factor, Span outer, Span k, api::CopyIn copy_in);
  void copy_values(const Job& job, const Factor& factor, const Panel& panel, api::CopyIn copy_in) const;
  void copy_companion(const Factor& factor, const Panel& panel) const;
  void load(const Factor& factor, const Panel& panel, Span outer, Span k, const abi::Operand& l0) const;

  machine::Core& core_;
  Space l0_;
  const char* name_;
  FactorPlan plan_;
  Slots panels_, blocks_;
};

}  // namespace jumar::matmul
