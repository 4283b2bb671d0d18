// The instructions that take a tile out of L0C, on each chip.
#pragma once

#include "library/matmul/engine.h"

namespace jumar::matmul {

struct Store {
  const Job& job;
  Accumulator from;
  int64_t rows, columns;
  Canvas to;
  uint8_t sub_block;
  abi::Operand quant_table;  // in L1, if the job has one
};

// `copy_out` may replace the instructions.
void store_tile(machine::Core& core, const Store& store, api::CopyOut copy_out);

// dav-2002 has no bias table: the bias is written into L0C, through UB, for Mmad to add to.
void broadcast_bias(machine::Core& core, const Job& job, Span columns, const Accumulator& to);

}  // namespace jumar::matmul
