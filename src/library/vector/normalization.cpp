// The normalisations, their gradients and Welford's running moments. All compute in float.
#include <cmath>

#include "library/vector/routine.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

constexpr Extents padded(const Extents& extents) { return {extents.rows, extents.pitch, extents.pitch}; }

double one_over(int64_t count) { return 1 / static_cast<double>(count); }

// Elements that are normalised together may lie in several parts, each with its own gamma and beta.
struct Part {
  View src, residual, gamma, beta, dst;
};

struct Statistics {
  View mean, variance, rstd;
};

// All the normalisations are this, along one axis or the other. `length` is that of one part.
void normalize_parts(Program& program, const Normalization& call, std::span<const Part> parts, int64_t length,
                     const Statistics& io) {
  const bool given = call.kind == Normalization::FromStatistics;
  const View mean = given ? io.mean : call.kind == Normalization::RootMeanSquare ? View{} : program.hold();
  const View spread = program.hold();
  const double share = one_over(length * std::ssize(parts));
  const auto input = [&](Pass& pass, const Part& part) {
    return part.residual ? pass.load(part.src) * call.alpha + pass.load(part.residual) : pass.load(part.src);
  };
  const auto centred = [&](Pass& pass, const Part& part) {
    const Value x = input(pass, part);
    return x - pass.statistic(mean);
  };

  if (!given && mean) {
    for (const Part& part : parts) {
      Pass& pass = program.pass(length);
      pass.fold(Operation::Add, mean, input(pass, part), &part != parts.data());
    }
    Pass& line = program.pass_over_lines();
    line.store(mean, line.load(mean) * share);
    line.store(io.mean, line.load(mean));
  }
  for (const Part& part : parts.first(given ? 0 : parts.size())) {
    Pass& pass = program.pass(length);
    const Value distance = centred(pass, part);
    pass.fold(Operation::Add, spread, distance * distance, &part != parts.data());
  }
  Pass& line = program.pass_over_lines();
  const Value variance = given ? line.load(io.variance) : line.load(spread) * share;
  if (!given) line.store(io.variance, variance);
  line.store(spread, 1 / sqrt(variance + call.epsilon));
  line.store(io.rstd, line.load(spread));

  for (const Part& part : parts) {
    Pass& pass = program.pass(length);
    Value y = centred(pass, part);
    y = y * pass.statistic(spread);
    if (part.gamma) y = y * pass.load(part.gamma);
    pass.store(part.dst, y + pass.load(part.beta));
  }
}

Statistics statistics_of(Routine& routine, const Normalization& call, int64_t count) {
  const auto line = call.kind == Normalization::FromStatistics ? &Routine::input_line : &Routine::output_line;
  return {(routine.*line)("mean", call.mean, count, 1), (routine.*line)("variance", call.variance, count, 1),
          routine.output_line("rstd", call.rstd, count)};
}

// `weights` is how many gammas and betas there are.
Part operands_of(Routine& routine, const Normalization& call, int64_t weights) {
  const auto line = [&](const char* name, const Argument& argument) {
    return routine.input(name, argument, one_row(weights)).first_row();
  };
  return {routine.input("src", call.src, call.extents), routine.input("gx", call.residual, call.extents),
          line("gamma", call.gamma), line("beta", call.beta),
          routine.output("dst", call.dst, padded(call.extents))};
}

// A chip sums the padding too.
void check_padding(Routine& routine, const char* name, const Argument& argument, const Extents& extents) {
  const Extents padding{extents.rows, extents.pitch - extents.columns, extents.pitch};
  if (padding.columns == 0) return;
  const View whole = routine.input(name, argument, padded(extents));
  routine.check_domain(whole.at(0, extents.columns), padding,
                       {[](float x) { return x != 0; }, "zeros in the padding of each row"});
}

void check_rows(Routine& routine, const Invocation& invocation, const Normalization& call, const Part& io) {
  constexpr int64_t kLongestDeepRow = 2040;
  routine.require_whole_blocks("the last axis", call.extents.pitch, call.src.type);
  routine.check_basic_block(call.extents.rows, call.extents.pitch);
  if (call.kind == Normalization::RootMeanSquare) {
    routine.keep_apart(io.dst, io.gamma);
  } else if (call.kind == Normalization::Layer) {
    routine.require(!io.residual || call.extents.pitch <= kLongestDeepRow, "an H of at most 2040");
    if (!io.residual)
      routine.check_overlaps({{"dst", "src"}});
    else if (!invocation.reuses_source)
      routine.keep_apart(io.dst, io.src);
    check_padding(routine, "src", call.src, call.extents);
    if (io.residual) check_padding(routine, "gx", call.residual, call.extents);
  } else {
    routine.require_v2(call.kind == Normalization::Rows && call.variance.form != Form::Absent,
                       "with `isOutputRstd` off");
    routine.keep_apart(io.dst, io.src);
    for (const View& weights : {io.gamma, io.beta})
      routine.require(!weights || weights.type == io.src.type || weights.type == DataType::Float,
                      "a gamma and a beta of the source's type, or of float");
  }
}

Part normalize_rows(Routine& routine, const Normalization& call) {
  const auto [rows, columns, pitch] = call.extents;
  const Part whole = operands_of(routine, call, columns);
  normalize_parts(routine.program(Kept::Rows, rows), call, {&whole, 1}, columns,
                  statistics_of(routine, call, rows));
  routine.clear_padding(whole.dst, call.extents);
  return whole;
}

// Each column is normalised over the batch, and each row has a gamma and a beta.
Part normalize_batch(Routine& routine, const Normalization& call) {
  const auto [rows, columns, pitch] = call.extents;
  Part whole = operands_of(routine, call, rows);
  whole.gamma = whole.gamma.transposed();
  whole.beta = whole.beta.transposed();
  normalize_parts(routine.program(Kept::Columns, columns), call, {&whole, 1}, rows,
                  statistics_of(routine, call, columns));
  routine.require_whole_blocks("S * H", columns, call.src.type);
  routine.check_basic_block(rows, columns);
  return whole;
}

// Each row is a channel. Of one sample, the n-th channels of all groups make one part.
Part normalize_groups(Routine& routine, const Normalization& call) {
  if (!routine.request().in_range("channels of a group", call.group_channels, 1, call.channels)) return {};
  const int64_t size = call.group_channels, groups = call.channels / size,
                samples = call.extents.rows / call.channels;
  const Part whole = operands_of(routine, call, call.channels);
  const Statistics all = statistics_of(routine, call, samples * groups);
  const auto in_each_group = [&](const View& rows, int64_t first) {
    View view = rows.at(first, 0);
    view.pitch *= size;
    return view;
  };
  for (int64_t sample = 0; sample < samples; ++sample) {
    std::vector<Part> parts;
    for (int64_t member = 0, row = sample * call.channels; member < size; ++member, ++row)
      parts.push_back({in_each_group(whole.src, row),
                       {},
                       in_each_group(whole.gamma.transposed(), member),
                       in_each_group(whole.beta.transposed(), member),
                       in_each_group(whole.dst, row)});
    normalize_parts(routine.program(Kept::Rows, groups), call, parts, call.extents.columns,
                    {all.mean.at(0, sample * groups), all.variance.at(0, sample * groups)});
  }
  routine.clear_padding(whole.dst, call.extents);
  for (const View& weights : {whole.gamma, whole.beta})
    routine.check_domain(weights, one_row(call.channels),
                         {[](float x) { return std::abs(x) > 100; }, "a gamma and a beta from -100 to 100"});
  return whole;
}

void check_counts(Routine& routine, const WelfordCounts& counts) {
  const bool given = counts.tensor.form != Form::Absent, has_tail = counts.tail_length != 0;
  routine.require_v2(counts.corrects, "with `isCorrection`");
  routine.require_whole_blocks("`abLength`", counts.length, DataType::Float);
  routine.require(counts.head_length + counts.tail_length == counts.length,
                  "`headCountLength` and `tailCountLength` to add up to `abLength`",
                  has_tail && !given ? Severity::Error : Severity::Warning);
  routine.require(counts.tail != 0 || !has_tail || routine.request().has("library_v2"),
                  "a `tailCountLength` of 0 if `tailCount` is 0");
  if (given) return;
  const auto inverts = [](double reciprocal, double count) {
    return std::abs(reciprocal * count - 1) < 1e-3;
  };
  const double length = counts.length;
  const double total =
      has_tail ? (length - counts.tail_length) * counts.head + 1.0 * counts.tail_length * counts.tail
               : length * counts.rounds;
  routine.require(has_tail || inverts(counts.over_length, length), "an `abRec` of 1 / `abLength`",
                  Severity::Warning);
  routine.require((counts.corrects && !has_tail) || inverts(counts.over_total, total),
                  "an `rRec` of 1 over the number of samples", Severity::Warning);
}

}  // namespace

void normalize(const Invocation& invocation, const Normalization& call) {
  Routine routine(invocation);
  routine.require_type(call.src.type);
  if (!routine) return;
  if (!routine.request().in_range("row length", call.extents.columns, 1, call.extents.pitch)) return;
  if (call.one_statistic && routine.request().has("library_v2")) routine.allow_unaligned_lines();
  const bool by_rows = call.kind != Normalization::Batch && call.kind != Normalization::Group;
  const Part io = (by_rows                             ? normalize_rows
                   : call.kind == Normalization::Batch ? normalize_batch
                                                       : normalize_groups)(routine, call);
  if (by_rows) check_rows(routine, invocation, call, io);
  routine.reuse_floats(io.src);
  routine.run(
      {Scratch::Always,
       scratch::least(by_rows && call.kind != Normalization::FromStatistics ? call.extents.columns : 1),
       scratch::most(call.extents.rows * call.extents.columns)});
}

void layer_norm_gradient(const Invocation& invocation, const Normalization& forward, const Argument& dx,
                         const Argument& dy) {
  Routine routine(invocation);
  routine.require_type(dy.type);
  if (!routine || !routine.request().in_range("row length", forward.extents.columns, 1, INT32_MAX)) return;
  const auto [rows, columns, pitch] = forward.extents;
  const Part io = operands_of(routine, forward, columns);
  const View upstream = routine.input("inputDy", dy, forward.extents);
  const View mean = routine.input_line("inputMean", forward.mean, rows);
  const View gradient = routine.output("outputPdX", dx, padded(forward.extents));

  Program& program = routine.program(Kept::Rows, rows);
  const View rstd = program.hold(), of_scaled = program.hold(), of_unit = program.hold(),
             of_product = program.hold();
  Pass& line = program.pass_over_lines();
  line.store(rstd, 1 / sqrt(line.load(routine.input_line("inputVariance", forward.variance, rows)) +
                            forward.epsilon));
  const auto unit_and_scaled = [&](Pass& pass) {
    const Value centred = pass.load(io.src) - pass.statistic(mean), unit = centred * pass.statistic(rstd);
    return std::pair(unit, pass.load(upstream) * pass.load(io.gamma));
  };
  Pass& sums = program.pass(columns);
  const auto [unit, scaled] = unit_and_scaled(sums);
  sums.fold(Operation::Add, of_product, unit * scaled);
  sums.fold(Operation::Add, of_unit, unit);
  sums.fold(Operation::Add, of_scaled, scaled);

  Pass& pass = program.pass(columns);
  const auto [normalized, weighted] = unit_and_scaled(pass);
  const auto average = [&](const View& sum) { return pass.statistic(sum) * one_over(columns); };
  const Value direct = weighted - average(of_scaled), deviation = normalized - average(of_unit);
  const Value corrected = direct - deviation * average(of_product);
  pass.store(gradient, corrected * pass.statistic(rstd));
  pass.store(io.dst, normalized);
  for (const View& result : {gradient, io.dst}) routine.clear_padding(result, forward.extents);
  routine.require_whole_blocks("the last axis", pitch, dy.type);
  check_padding(routine, "src", forward.src, forward.extents);
  check_padding(routine, "inputDy", dy, forward.extents);
  for (const View& source : {io.src, upstream}) routine.reuse_floats(source);
  routine.run({Scratch::Always, scratch::least(columns)});
}

void layer_norm_weight_gradients(const Invocation& invocation, const Normalization& forward,
                                 const Argument& dy) {
  Routine routine(invocation);
  routine.require_type(dy.type);
  if (!routine) return;
  const auto [rows, columns, pitch] = forward.extents;
  const View upstream = routine.input("inputDy", dy, forward.extents);
  // Both sums are finished before either is written, as they may replace the inputs.
  Program& program = routine.program(Kept::Columns, columns);
  const View for_gamma = program.hold(), for_beta = program.hold();
  Pass& pass = program.pass(rows);
  const Value gradient = pass.load(upstream);
  pass.fold(Operation::Add, for_gamma,
            gradient * pass.load(routine.input("resForGamma", forward.src, forward.extents)));
  pass.fold(Operation::Add, for_beta, gradient);
  const auto write = [&](const View& result, const View& sum) {
    Pass& line = program.pass_over_lines();
    line.store(result, line.load(sum));
    routine.clear_padding(result, {1, columns, pitch});
  };
  write(routine.output("outputPdGamma", forward.gamma, one_row(pitch)), for_gamma);
  write(routine.output("outputPdBeta", forward.beta, one_row(pitch)), for_beta);
  routine.require_whole_blocks("the last axis", pitch, dy.type);
  routine.reuse_floats(upstream);
  check_padding(routine, "inputDy", dy, forward.extents);
  routine.run({Scratch::Perhaps});
}

void welford_update(const Invocation& invocation, const Moments& after, const Moments& before,
                    const Argument& x, const Extents& extents, float weight, bool in_place) {
  Routine routine(invocation);
  routine.require_type(x.type);
  if (!routine || !routine.request().in_range("abComputeLength", extents.columns, 1, extents.pitch)) return;
  routine.require(extents.rows == 1, "an `rnLength` of 1");
  routine.require_whole_blocks("`abLength`", extents.pitch, x.type);
  const Extents all = one_row(in_place ? extents.pitch : extents.columns);
  const std::array old_moments{routine.input("inputMean", before.mean, all),
                               routine.input("inputVariance", before.deviation, all)};
  const std::array new_moments{routine.output("outputMean", after.mean, all),
                               routine.output("outputVariance", after.deviation, all)};
  Pass& pass = routine.pass(1, extents.columns);
  const View samples = routine.input("inputX", x, one_row(extents.columns));
  routine.require_same_type(old_moments[0], DataType::Float);
  const Value sample = pass.load(samples);
  const Value old_mean = pass.load(old_moments[0]), distance = sample - old_mean,
              mean = distance * weight + old_mean;
  pass.store(new_moments[1], (sample - mean) * distance + pass.load(old_moments[1]));
  pass.store(new_moments[0], mean);
  for (const size_t which : {0, 1}) {
    Pass& rest = routine.pass(1, all.columns - extents.columns);
    rest.store(new_moments[which].at(0, extents.columns),
               rest.load(old_moments[which].at(0, extents.columns)));
  }
  in_place ? routine.check_overlaps({{"outputMean", "inputMean"}, {"outputVariance", "inputVariance"}})
           : routine.check_overlaps();
  if (invocation.reuses_source &&
      arch::routine_entry(routine.request().chip(), invocation.api).has_form("reuse"))
    routine.spoil(samples);
  routine.run({Scratch::Perhaps});
}

void welford_finalize(const Invocation& invocation, const Moments& total, const Moments& parts,
                      const WelfordCounts& counts) {
  Routine routine(invocation);
  routine.require_type(parts.mean.type);
  if (!routine || !routine.request().in_range("abLength", counts.length, 1, INT32_MAX)) return;
  const Extents all = one_row(counts.length);
  const View means = routine.input("inputMean", parts.mean, all),
             given = routine.input("counts", counts.tensor, all);
  const View deviations = routine.input("inputVariance", parts.deviation, all);
  Program& program = routine.program(Kept::Rows, 1);
  const bool even = !given && counts.tail_length == 0;
  const View centre = program.hold(), spread = program.hold();
  // Sums term(pass, first column, samples in each element) over the head and the tail, and writes it scaled.
  const auto sum = [&](const View& held, double scale, const View& result, const auto& term) {
    const int64_t head = given ? counts.length : counts.length - std::min(counts.tail_length, counts.length);
    Pass &leading = program.pass(head), &rest = program.pass(counts.length - head);
    leading.fold(Operation::Add, held,
                 term(leading, 0, given ? leading.load(given) : Value(even ? counts.rounds : counts.head)));
    rest.fold(Operation::Add, held, term(rest, head, counts.tail), head > 0);
    Pass& line = program.pass_over_lines();
    line.store(held, line.load(held) * scale);
    line.store(result, line.load(held));
  };
  sum(centre, even ? counts.over_length / static_cast<float>(counts.rounds) : counts.over_total,
      routine.output_line("outputMean", total.mean, 1),
      [&](Pass& pass, int64_t first, Value samples) { return pass.load(means.at(0, first)) * samples; });
  sum(spread, counts.corrects ? counts.corrected : counts.over_total,
      routine.output_line("outputVariance", total.deviation, 1),
      [&](Pass& pass, int64_t first, Value samples) {
        const Value distance = pass.load(means.at(0, first)) - pass.statistic(centre);
        return distance * distance * samples + pass.load(deviations.at(0, first));
      });
  check_counts(routine, counts);
  routine.check_overlaps();
  routine.run({Scratch::Always});
}

}  // namespace jumar::abi::vector
