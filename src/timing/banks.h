// Bank conflicts in UB and L1.
#pragma once

#include "timing/trace.h"

namespace jumar::timing {

enum class Conflict : uint8_t { None, Stride, ReadRead, ReadWrite };

struct BankCost {
  double cycles_per_repeat = 1;
  Conflict cause = Conflict::None;
  size_t operand = 0;  // the one to move, or to pad
};

// What UB's banks allow a vector instruction.
BankCost ub_bank_cost(const Shape& shape, Arch arch);

// A bit for each bank of L1 that the instruction reads, or writes.
uint8_t l1_banks(const Shape& shape, bool written, Arch arch);

}  // namespace jumar::timing
