#include "library/matmul/plan.h"

#include <algorithm>

namespace jumar::matmul {
namespace {

int64_t companion_bytes(const Factor& factor, int64_t outer, int64_t k) {
  const int64_t groups = round_up(outer, kFractalRows) * divide_up(k, kGroupK);
  if (factor.sparse_index) return groups * kGroupK / 8;
  return factor.scales && factor.scales->data.space != Space::L1 ? groups * 2 : 0;
}

FactorPlan plan_factor(const Job& job, const Factor& factor, int64_t l0_bytes) {
  FactorPlan plan{std::min(factor.outer_step * factor.base, round_up(factor.size, factor.base)),
                  std::min(factor.k_step * job.base_k, round_up(job.k, job.base_k))};
  if (factor.values.data.space != Space::L1) plan.value_bytes = block_bytes(factor, plan.outer, plan.k);
  plan.panel_bytes = round_up(plan.value_bytes + companion_bytes(factor, plan.outer, plan.k), kFractalBytes);
  plan.panels =
      plan.panel_bytes == 0 ? 0 : std::max<int64_t>(1, factor.depth / (factor.outer_step * factor.k_step));
  plan.l0_blocks = factor.double_l0 && 2 * block_bytes(factor, factor.base, job.base_k) <= l0_bytes ? 2 : 1;
  return plan;
}

// Gives up the least useful buffering first: spare panels, then wide and long ones, then the second.
bool shrink(Factor& factor) {
  const int64_t panels = std::max<int64_t>(1, factor.depth / (factor.outer_step * factor.k_step));
  if (panels <= 2 && factor.outer_step > 1)
    factor.outer_step /= 2;
  else if (panels <= 2 && factor.k_step > 1)
    factor.k_step /= 2;
  else if (panels > 1)
    return factor.depth = (panels - 1) * factor.outer_step * factor.k_step, true;
  else
    return false;
  factor.depth = panels * factor.outer_step * factor.k_step;
  return true;
}

}  // namespace

int64_t block_bytes(const Factor& factor, int64_t outer, int64_t k) {
  const int64_t elements = round_up(outer, factor.outer_unit()) * round_up(k, factor.k_unit());
  return bytes_of(factor.values.type, factor.sparse_index ? elements / 2 : elements);
}

Plan make_plan(const Job& job, const arch::Architecture& chip, Span l1) {
  const auto row_bytes = [&](int64_t element_bytes) {
    return round_up(job.b.base * element_bytes, kFractalBytes);
  };
  Plan plan{.l1 = l1,
            .bias_bytes = job.bias && !chip.coupled ? row_bytes(kAccumulatorBytes) : 0,
            .quant_bytes = job.quant_table ? row_bytes(sizeof(uint64_t)) : 0};
  Factor a = job.a, b = job.b;
  while (true) {
    plan.a = plan_factor(job, a, chip.capacity(Space::L0A));
    plan.b = plan_factor(job, b, chip.capacity(Space::L0B));
    if (plan.l1_bytes() <= l1.size) return plan;
    const bool a_first = plan.a.l1_bytes() >= plan.b.l1_bytes();
    if (!shrink(a_first ? a : b) && !shrink(a_first ? b : a)) return plan;
  }
}

}  // namespace jumar::matmul
