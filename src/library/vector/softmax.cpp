// The softmax family.
#include <cmath>

#include "library/vector/routine.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

// The operands of any kind of softmax. Those that a kind lacks are absent.
struct Operands {
  Operands(Routine& routine, const Softmax& call)
      : kind(call.kind), updates(call.updates), step(call.step), alpha(call.alpha) {
    const int64_t rows = call.extents.rows;
    const auto width = [&](const Argument& statistic) {
      return call.packed ? 1 : block_lanes(statistic.type);
    };
    const auto reads = [&](const char* name, const Argument& statistic) {
      return routine.input(name, updates ? statistic : Argument{}, {rows, 1, width(statistic)});
    };
    const auto writes = [&](const char* name, const Argument& statistic) {
      return routine.output(name, statistic, {rows, width(statistic), width(statistic)});
    };
    src = routine.input("src", call.src, call.extents, call.fractal_rows);
    gradient = routine.input("grad", call.gradient, call.extents, call.fractal_rows);
    in_sum = reads("inSum", call.in_sum);
    in_max = reads("inMax", call.in_max);
    in_mean = reads("inMean", call.in_mean);
    dst = kind == Softmax::GradientSum
              ? writes("dst", call.dst)
              : routine.output("dst", call.dst, {rows, call.extents.pitch, call.extents.pitch},
                               call.fractal_rows);
    sum = writes("sum", call.sum);
    max = writes("max", call.max);
    mean = writes("mean", call.mean);
    exp_max = writes("expMax", updates ? call.exp_max : Argument{});
    local_max = writes("reduceMax", updates ? call.local_max : Argument{});
  }

  Softmax::Kind kind;
  bool updates;
  uint32_t step;
  float alpha;
  Matrix dst, src, sum, max, in_sum, in_max, exp_max, local_max, mean, in_mean, gradient;
};

struct Shifts {
  float current = 0, previous = 0;
};

// SoftmaxFlashV3 takes scores from which a share `alpha` of each eighth's mean was subtracted. This puts
// the eighths on one footing, and returns how far this block and the earlier ones are from the running mean.
Shifts align_eighths(const Operands& io, int64_t row, Row& x) {
  constexpr size_t kParts = 8, kLeadingPart = 64, kLanes = 8;
  const size_t length = x.size() / kParts;
  const float gain = io.alpha / (1 - io.alpha);
  // The chip sums the first 512 elements by repeats, and the rest by blocks.
  Row means(kParts);
  for (size_t i = 0; i < x.size(); ++i)
    means[i < kParts * kLeadingPart ? i / kLeadingPart : i / kLanes % kParts] += x[i];
  means /= static_cast<float>(length);
  const float mean = total(means) / kParts, before = io.in_mean.at(row), step = static_cast<float>(io.step);
  for (size_t i = 0; i < length * kParts; ++i) x[i] -= (mean - means[i / length]) * gain;
  const float running = io.updates ? (mean + before * (step - 1)) / step : mean;
  io.mean.fill(row, running);
  return {(mean - running) * gain, (before - running) * gain};
}

void forward(const Operands& io, int64_t row) {
  Row x = io.src.read(row);
  const Shifts shifts = io.kind == Softmax::FlashShifted ? align_eighths(io, row, x) : Shifts{};
  const float local_max = x.max() + shifts.current, max_before = io.in_max.at(row) + shifts.previous;
  const float max = io.updates ? std::max(local_max, max_before) : local_max;
  const float decay = io.updates ? std::exp(max_before - max) : 0, carried = decay * io.in_sum.at(row);
  x = exponential(x - (max - shifts.current));
  const float sum = carried + total(x);
  if (io.kind != Softmax::FlashUnscaled && io.kind != Softmax::FlashShifted) x /= sum;
  io.dst.write(row, io.kind == Softmax::Logarithmic ? Row(std::log10(x)) : x);
  io.sum.fill(row, sum);
  io.max.fill(row, max);
  io.local_max.fill(row, local_max);
  io.exp_max.fill(row, io.kind == Softmax::Flash ? carried / sum : decay);
}

void compute(const Operands& io, int64_t row) {
  if (io.kind == Softmax::FromStatistics)
    return io.dst.write(row, Row(exponential(io.src.read(row) - io.in_max.at(row)) / io.in_sum.at(row)));
  if (io.kind < Softmax::Gradient) return forward(io, row);
  const Row y = io.src.read(row), dy = io.gradient.read(row);
  const float expectation = total(y * dy);
  io.kind == Softmax::Gradient ? io.dst.write(row, Row((dy - expectation) * y))
                               : io.dst.fill(row, expectation);
}

}  // namespace

void softmax(const Invocation& invocation, const Softmax& call) {
  using api::vector::kHalfFloat;
  Routine routine(invocation);
  if (!routine) return;
  routine.request().require({kHalfFloat, kHalfFloat, kHalfFloat}, call.src.type);
  if (!routine.request().in_range("row length", call.extents.columns,
                                  call.kind == Softmax::FlashShifted ? 512 : 1, call.extents.pitch))
    return;
  const Operands io(routine, call);
  if (call.kind != Softmax::FromStatistics) routine.use_scratch(call.extents.rows * isa::vector::kBlockBytes);
  routine.run(call.kind >= Softmax::Gradient ? 4 : 6, [io, rows = call.extents.rows] {
    for (int64_t row = 0; row < rows; ++row) compute(io, row);
  });
}

bool adjust_softmax(const Invocation& invocation, const Softmax& call, uint32_t from) {
  Routine routine(invocation);
  if (!routine) return false;
  const int64_t rows = call.extents.rows;
  const Matrix max = routine.input("max", call.max, {rows, 1, call.packed ? 1 : block_lanes(call.max.type)});
  const Matrix value = routine.input("to", call.src, call.extents);
  routine.input("softMaxRes", call.dst, call.extents, call.fractal_rows);
  const Matrix result = routine.output("softMaxRes", call.dst, call.extents, call.fractal_rows);
  uint64_t& found = routine.request().results().kept;
  found = 0;
  routine.run(1, [=, &found] {
    found = 0;
    for (int64_t row = 0; row < rows; ++row) {
      if (numeric::load(max.type(), max.codes(row).data(), 0) != from) continue;
      result.set_codes(row, value.codes(row).data());
      ++found;
    }
  });
  return routine.request().settled_results().kept > 0;
}

}  // namespace jumar::abi::vector
