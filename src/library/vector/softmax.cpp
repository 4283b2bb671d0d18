// The softmax family. Each row's maximum and sum are held in the scratch space, and written out last, since
// a running statistic may be updated in place.
#include <cmath>
#include <numbers>

#include "library/vector/routine.h"
#include "numeric/convert.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

class Builder {
 public:
  Builder(Routine& routine, const Softmax& call)
      : routine_(routine),
        call_(call),
        columns_(call.extents.columns),
        program_(routine.program(Kept::Rows, call.extents.rows)),
        src_(routine.input("src", call.src, call.extents, call.fractal_rows)),
        in_sum_(reads("inSum", call.in_sum)),
        in_max_(reads("inMax", call.in_max)) {}

  void build() {
    if (call_.kind == Softmax::GradientSum) return gradient(writes("dst", call_.dst));
    const auto [rows, columns, pitch] = call_.extents;
    const View dst = routine_.output("dst", call_.dst, {rows, pitch, pitch}, call_.fractal_rows);
    if (call_.kind == Softmax::Gradient) {
      gradient(dst);
    } else if (call_.kind == Softmax::FromStatistics) {
      Pass& pass = program_.pass(columns);
      const Value weight = exp(pass.load(src_) - pass.statistic(in_max_));
      pass.store(dst, weight / pass.statistic(in_sum_));
    } else {
      forward(dst);
    }
    if (call_.kind == Softmax::Logarithmic) {
      routine_.check_overlaps();
      routine_.check_domain(
          src_, call_.extents,
          {[](float x) { return std::abs(x) > 0x1p31F; }, "scores from -2147483647 to 2147483647"});
    }
    routine_.clear_padding(dst, call_.extents);
  }

 private:
  // Columns whose scores all lie `shift` too low.
  struct Part {
    int64_t first, columns;
    View shift;
  };

  int64_t width_of(const Argument& statistic) const { return call_.packed ? 1 : block_lanes(statistic.type); }
  View reads(const char* name, const Argument& statistic) {
    return call_.updates ? routine_.input_line(name, statistic, call_.extents.rows, width_of(statistic))
                         : View{};
  }
  View writes(const char* name, const Argument& statistic) {
    return routine_.output_line(name, statistic, call_.extents.rows, width_of(statistic));
  }

  void gradient(const View& dst) {
    const View upstream = routine_.input("grad", call_.gradient, call_.extents, call_.fractal_rows);
    const View expectation = program_.hold();
    Pass& sum = program_.pass(columns_);
    sum.fold(Operation::Add, expectation, sum.load(src_) * sum.load(upstream));
    if (call_.kind == Softmax::GradientSum) {
      Pass& line = program_.pass_over_lines();
      return line.store(dst, line.load(expectation));
    }
    Pass& pass = program_.pass(columns_);
    const Value centred = pass.load(upstream) - pass.statistic(expectation);
    pass.store(dst, centred * pass.load(src_));
  }

  // SoftmaxFlashV3 takes scores from which a share `alpha` of each eighth's mean was subtracted. This puts
  // the eighths, and the earlier blocks' maximum, on the footing of the running mean.
  std::vector<Part> align_eighths() {
    constexpr int64_t kParts = 8, kLeadingPart = 64, kLanes = 8;
    const int64_t length = columns_ / kParts, later = (columns_ - kParts * kLeadingPart) / kParts;
    std::vector<Part> parts;
    // The chip sums the first 512 elements by repeats, and the rest by blocks.
    for (int64_t part = 0; part < kParts; ++part) {
      parts.push_back({part * length, length, program_.hold()});
      View blocks = src_.at(0, kParts * kLeadingPart + part * kLanes);
      blocks.strip_columns = kLanes;
      blocks.strip_step = kParts * kLanes * blocks.step;
      Pass &leading = program_.pass(kLeadingPart), &rest = program_.pass(later);
      leading.fold(Operation::Add, parts.back().shift, leading.load(src_.at(0, part * kLeadingPart)));
      rest.fold(Operation::Add, parts.back().shift, rest.load(blocks), true);
    }
    Pass& line = program_.pass_over_lines();
    const double gain = call_.alpha / (1 - call_.alpha), step = call_.step;
    Value running = 0;
    for (const Part& part : parts) running = running + line.load(part.shift);
    running = running * (1.0 / static_cast<double>(length * kParts));
    if (call_.updates) {
      const Value before = line.load(reads("inMean", call_.in_mean)), old_max = line.load(in_max_);
      running = (running + before * (step - 1)) / step;
      in_max_ = program_.hold();
      line.store(in_max_, (before - running) * gain + old_max);
    }
    for (const Part& part : parts)
      line.store(part.shift, (line.load(part.shift) * (1.0 / static_cast<double>(length)) - running) * gain);
    line.store(writes("mean", call_.mean), running);
    return parts;
  }

  void forward(const View& dst) {
    const std::vector<Part> parts =
        call_.kind == Softmax::FlashShifted ? align_eighths() : std::vector<Part>{{0, columns_}};
    const auto scores = [&](Pass& pass, const Part& part) {
      const Value score = pass.load(src_.at(0, part.first));
      return score + pass.statistic(part.shift);
    };
    const View top = program_.hold(), sum = program_.hold();
    for (const Part& part : parts) {
      Pass& pass = program_.pass(part.columns);
      pass.fold(Operation::Max, top, scores(pass, part), part.first > 0);
    }
    if (call_.updates) {
      Pass& line = program_.pass_over_lines();
      line.store(writes("reduceMax", call_.local_max), line.load(top));
      line.store(top, max(line.load(in_max_), line.load(top)));
    }

    // A dst of halves would round the weights twice, so they are then computed again.
    const bool divides = call_.kind != Softmax::FlashUnscaled && call_.kind != Softmax::FlashShifted;
    const bool keeps_weights = !divides || dst.type == DataType::Float;
    const auto weights = [&](Pass& pass, const Part& part) {
      const Value score = scores(pass, part);
      return exp(score - pass.statistic(top));
    };
    for (const Part& part : parts) {
      Pass& pass = program_.pass(part.columns);
      const Value weight = weights(pass, part);
      if (keeps_weights) pass.store(dst.at(0, part.first), weight);
      pass.fold(Operation::Add, sum, weight, part.first > 0);
    }
    write_statistics(top, sum);
    if (!divides) return;
    Pass& pass = program_.pass(columns_);
    const Value weight = keeps_weights ? pass.load(dst) : weights(pass, parts[0]);
    const Value share = weight / pass.statistic(sum);
    pass.store(dst, call_.kind == Softmax::Logarithmic ? log(share) * std::numbers::log10e : share);
  }

  void write_statistics(const View& top, const View& sum) {
    Pass& line = program_.pass_over_lines();
    if (call_.updates) {
      const Value decay = exp(line.load(in_max_) - line.load(top)), carried = decay * line.load(in_sum_);
      line.store(sum, carried + line.load(sum));
      line.store(writes("expMax", call_.exp_max),
                 call_.kind == Softmax::Flash ? carried / line.load(sum) : decay);
    }
    line.store(writes("sum", call_.sum), line.load(sum));
    line.store(writes("max", call_.max), line.load(top));
  }

  Routine& routine_;
  const Softmax& call_;
  int64_t columns_;
  Program& program_;
  View src_, in_sum_, in_max_;
};

// Statistics are floats, or have the type of the scores.
void check_types(Routine& routine, const Softmax& call) {
  const DataType type = call.max.form != Form::Absent ? call.max.type : call.in_max.type;
  if (type == DataType::Opaque || type == DataType::Float) return;
  if (call.kind == Softmax::FlashShifted || type != call.src.type)
    routine.request().core().not_on_this_chip(
        fmt::format("this softmax of {} with statistics of {}", call.src.type, type), "float");
}

void check_shape(Routine& routine, const Invocation& invocation, const Softmax& call) {
  const auto [rows, columns, pitch] = call.extents;
  routine.require_whole_blocks("`srcK`", pitch, call.src.type);
  routine.check_basic_block(rows, pitch);
  routine.require(!invocation.basic_block || pitch * bits_of(call.src.type) >= 8 * isa::vector::kRepeatBytes,
                  "rows of at least 256 bytes for `isBasicBlock`");
  routine.require(!call.packed || routine.request().has("packed_statistics"),
                  "the mode SOFTMAX_NORMAL on this chip");
  if (call.fractal_rows != 0)
    routine.require(!call.packed, "ND for statistics that do not fill their blocks");
  if (call.kind != Softmax::FlashShifted) return;
  routine.require(columns == pitch && columns % 64 == 0,
                  "rows with no padding, of a multiple of 64 elements");
  routine.require(rows % 8 == 0, "a multiple of 8 rows");
  routine.require(!call.updates || call.step >= 1, "a `loopCnt` of at least 1");
}

}  // namespace

void softmax(const Invocation& invocation, const Softmax& call) {
  Routine routine(invocation);
  routine.require_type(call.src.type);
  if (!routine) return;
  if (!routine.request().in_range("row length", call.extents.columns,
                                  call.kind == Softmax::FlashShifted ? 512 : 1, call.extents.pitch))
    return;
  check_types(routine, call);
  check_shape(routine, invocation, call);
  Builder(routine, call).build();
  routine.run({call.kind == Softmax::FromStatistics ? Scratch::Perhaps : Scratch::Always,
               scratch::least(call.extents.columns)});
}

// The scalar unit needs the answer, so this is one instruction that leaves it in a register.
bool adjust_softmax(const Invocation& invocation, const Softmax& call, uint32_t from) {
  Routine routine(invocation);
  routine.require_type(call.dst.type);
  routine.require_type(call.max.type);
  if (!routine) return false;
  const auto [rows, columns, pitch] = call.extents;
  routine.require_whole_blocks("`srcK`", pitch, call.dst.type);
  routine.require(!call.packed || call.fractal_rows == 0, "ND for a `stepSizeMode` other than 0");
  const View top = routine.input_line("max", call.max, rows, call.packed ? 1 : block_lanes(call.max.type));
  routine.input("softMaxRes", call.dst, call.extents, call.fractal_rows);
  const View result = routine.output("softMaxRes", call.dst, call.extents, call.fractal_rows);
  uint64_t& found = routine.request().results().kept;
  found = 0;
  routine.run_whole(rows, [=, &found, value = call.src.tensor.address] {
    found = 0;
    for (int64_t row = 0; row < rows; ++row) {
      if (numeric::load(top.type, top.at(0, row).place.data(), 0) != from) continue;
      for (int64_t column = 0; column < columns; ++column)
        numeric::store(result.type, result.at(row, column).place.data(), 0, value);
      ++found;
    }
  });
  return routine.request().settled_results().kept > 0;
}

}  // namespace jumar::abi::vector
