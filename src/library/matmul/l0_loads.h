// The instructions that move a base block from L1 into the order that Mmad reads, on each chip.
#pragma once

#include "arch/soc.h"
#include "library/matmul/job.h"

namespace jumar::matmul {

struct BlockLoad {
  const char* name;
  abi::Operand l0;
  Stored panel;
  bool k_inner;
  Span outer, k;  // within the panel, padded to whole fractals or squares
};

void load_block(const arch::Architecture& chip, const BlockLoad& block);
// `block.k` counts the elements of the dense matrix.
void load_sparse_block(const BlockLoad& block, const abi::Operand& panel_indices);

}  // namespace jumar::matmul
