// The normalisations, their gradients and Welford's running moments. All compute in float.
#include <cmath>

#include "library/vector/routine.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

constexpr unsigned kPasses = 8;

float mean_of(const Row& values) { return total(values) / static_cast<float>(values.size()); }

Argument or_one(const Argument& gamma) {
  return gamma.form != Form::Absent ? gamma : scalar_argument(DataType::Float, std::bit_cast<uint32_t>(1.0F));
}

constexpr Extents padded(const Extents& extents) { return {extents.rows, extents.pitch, extents.pitch}; }

void normalize_rows(Routine& routine, const Normalization& call) {
  const Extents extents = call.extents, statistic = one_column(extents.rows);
  const bool given = call.kind == Normalization::FromStatistics,
             centres = call.kind != Normalization::RootMeanSquare;
  const Matrix src = routine.input("src", call.src, extents),
               residual = routine.input("gx", call.residual, extents);
  const Matrix gamma = routine.input("gamma", or_one(call.gamma), one_row(extents.columns));
  const Matrix beta = routine.input("beta", call.beta, one_row(extents.columns));
  const Matrix means =
      given ? routine.input("mean", call.mean, statistic) : routine.output("mean", call.mean, statistic);
  const Matrix variances = given ? routine.input("variance", call.variance, statistic)
                                 : routine.output("variance", call.variance, statistic);
  const Matrix rstds = routine.output("rstd", call.rstd, statistic),
               dst = routine.output("dst", call.dst, padded(extents));
  routine.use_scratch(extents.columns * sizeof(float));
  routine.run(kPasses, [=, epsilon = call.epsilon, alpha = call.alpha] {
    const Row scale = gamma.read(), shift = beta.read();
    for (int64_t row = 0; row < extents.rows; ++row) {
      Row x = src.read(row);
      if (residual) x = x * alpha + residual.read(row);
      const float mean = given ? means.at(row) : centres ? mean_of(x) : 0;
      x -= mean;
      const float variance = given ? variances.at(row) : mean_of(x * x),
                  rstd = 1 / std::sqrt(variance + epsilon);
      dst.write(row, Row(x * rstd * scale + shift));
      rstds.fill(row, rstd);
      if (given) continue;
      means.fill(row, mean);
      variances.fill(row, variance);
    }
  });
}

// Each column is normalised over the batch, and each row has a gamma and a beta.
void normalize_batch(Routine& routine, const Normalization& call) {
  const Extents extents = call.extents;
  const Matrix src = routine.input("src", call.src, extents),
               gamma = routine.input("gamma", call.gamma, one_column(extents.rows));
  const Matrix beta = routine.input("beta", call.beta, one_column(extents.rows)),
               dst = routine.output("dst", call.dst, extents);
  const Matrix means = routine.output("mean", call.mean, one_row(extents.columns));
  const Matrix variances = routine.output("variance", call.variance, one_row(extents.columns));
  routine.use_scratch(extents.columns * sizeof(float));
  routine.run(kPasses, [=, epsilon = call.epsilon] {
    const auto rows = static_cast<float>(extents.rows);
    Row mean(extents.columns), variance(extents.columns);
    for (int64_t row = 0; row < extents.rows; ++row) mean += src.read(row) / rows;
    for (int64_t row = 0; row < extents.rows; ++row) variance += std::pow(src.read(row) - mean, 2.0F) / rows;
    for (int64_t row = 0; row < extents.rows; ++row)
      dst.write(row,
                Row((src.read(row) - mean) / std::sqrt(variance + epsilon) * gamma.at(row) + beta.at(row)));
    means.write(0, mean);
    variances.write(0, variance);
  });
}

void normalize_groups(Routine& routine, const Normalization& call) {
  if (!routine.request().in_range("channels of a group", call.group_channels, 1, call.channels)) return;
  const Extents extents = call.extents;
  const int64_t channels = call.channels, size = call.group_channels, groups = extents.rows / size;
  const Matrix src = routine.input("src", call.src, extents),
               gamma = routine.input("gamma", call.gamma, one_column(channels));
  const Matrix beta = routine.input("beta", call.beta, one_column(channels)),
               dst = routine.output("dst", call.dst, padded(extents));
  const Matrix means = routine.output("mean", call.mean, one_column(groups)),
               variances = routine.output("variance", call.variance, one_column(groups));
  routine.use_scratch(extents.columns * sizeof(float));
  routine.run(kPasses, [=, epsilon = call.epsilon] {
    for (int64_t group = 0; group < groups; ++group) {
      const int64_t first = group * size, end = first + size;
      float mean = 0, variance = 0;
      for (int64_t row = first; row < end; ++row) mean += mean_of(src.read(row)) / static_cast<float>(size);
      for (int64_t row = first; row < end; ++row)
        variance += mean_of(std::pow(src.read(row) - mean, 2.0F)) / static_cast<float>(size);
      for (int64_t row = first; row < end; ++row)
        dst.write(row,
                  Row((src.read(row) - mean) * (gamma.at(row % channels) / std::sqrt(variance + epsilon)) +
                      beta.at(row % channels)));
      means.fill(group, mean);
      variances.fill(group, variance);
    }
  });
}

}  // namespace

void normalize(const Invocation& invocation, const Normalization& call) {
  using namespace api::vector;
  Routine routine(invocation);
  if (!routine) return;
  routine.request().require({kHalfFloat, kHalfFloat, kHalfFloat | kBFloat16}, call.src.type);
  if (!routine.request().in_range("row length", call.extents.columns, 1, call.extents.pitch)) return;
  if (call.kind == Normalization::Batch) return normalize_batch(routine, call);
  if (call.kind == Normalization::Group) return normalize_groups(routine, call);
  normalize_rows(routine, call);
}

void layer_norm_gradient(const Invocation& invocation, const Normalization& forward, const Argument& dx,
                         const Argument& dy) {
  Routine routine(invocation);
  if (!routine) return;
  const Extents extents = forward.extents;
  const Matrix src = routine.input("inputX", forward.src, extents),
               upstream = routine.input("inputDy", dy, extents);
  const Matrix means = routine.input("inputMean", forward.mean, one_column(extents.rows));
  const Matrix variances = routine.input("inputVariance", forward.variance, one_column(extents.rows));
  const Matrix gamma = routine.input("inputGamma", forward.gamma, one_row(extents.columns));
  const Matrix gradient = routine.output("outputPdX", dx, padded(extents)),
               normalized = routine.output("resForGamma", forward.dst, padded(extents));
  routine.use_scratch(extents.columns * sizeof(float));
  routine.run(2 * kPasses, [=, epsilon = forward.epsilon] {
    for (int64_t row = 0; row < extents.rows; ++row) {
      const float rstd = 1 / std::sqrt(variances.at(row) + epsilon);
      const Row unit = (src.read(row) - means.at(row)) * rstd, scaled = upstream.read(row) * gamma.read();
      gradient.write(
          row, Row((scaled - mean_of(scaled) - (unit - mean_of(unit)) * mean_of(scaled * unit)) * rstd));
      normalized.write(row, unit);
    }
  });
}

void layer_norm_weight_gradients(const Invocation& invocation, const Normalization& forward,
                                 const Argument& dy) {
  Routine routine(invocation);
  if (!routine) return;
  const Extents extents = forward.extents;
  const Matrix normalized = routine.input("resForGamma", forward.src, extents),
               upstream = routine.input("inputDy", dy, extents);
  const Matrix gamma = routine.output("outputPdGamma", forward.gamma, one_row(extents.pitch));
  const Matrix beta = routine.output("outputPdBeta", forward.beta, one_row(extents.pitch));
  routine.run(3, [=] {
    Row for_gamma(extents.columns), for_beta(extents.columns);
    for (int64_t row = 0; row < extents.rows; ++row) {
      for_gamma += upstream.read(row) * normalized.read(row);
      for_beta += upstream.read(row);
    }
    gamma.write(0, for_gamma);
    beta.write(0, for_beta);
  });
}

void welford_update(const Invocation& invocation, const Moments& after, const Moments& before,
                    const Argument& x, const Extents& extents, float weight) {
  Routine routine(invocation);
  if (!routine || !routine.request().in_range("abComputeLength", extents.columns, 1, extents.pitch)) return;
  const Extents all = one_row(extents.pitch);
  const Matrix samples = routine.input("inputX", x, one_row(extents.columns));
  const Matrix old_mean = routine.input("inputMean", before.mean, all),
               old_deviation = routine.input("inputVariance", before.deviation, all);
  const Matrix new_mean = routine.output("outputMean", after.mean, all),
               new_deviation = routine.output("outputVariance", after.deviation, all);
  routine.run(6, [=] {
    const Row values = samples.read();
    Row mean = old_mean.read(), deviation = old_deviation.read();
    for (size_t i = 0; i < values.size(); ++i) {
      const float distance = values[i] - mean[i];
      mean[i] += distance * weight;
      deviation[i] += distance * (values[i] - mean[i]);
    }
    new_mean.write(0, mean);
    new_deviation.write(0, deviation);
  });
}

void welford_finalize(const Invocation& invocation, const Moments& total, const Moments& parts,
                      const WelfordCounts& counts) {
  Routine routine(invocation);
  if (!routine) return;
  const Extents all = one_row(counts.length);
  const Matrix means = routine.input("inputMean", parts.mean, all),
               deviations = routine.input("inputVariance", parts.deviation, all);
  const Matrix given = routine.input("counts", counts.tensor, all);
  const Matrix mean = routine.output("outputMean", total.mean, one_row(1)),
               variance = routine.output("outputVariance", total.deviation, one_row(1));
  routine.use_scratch(counts.length * sizeof(float));
  routine.run(6, [=] {
    Row weights = given.read();
    for (size_t i = 0; !given && i < weights.size(); ++i)
      weights[i] = static_cast<float>(i < counts.head_length ? counts.head : counts.tail);
    const float centre = library::total(weights * means.read()) * counts.mean_scale;
    variance.fill(0, library::total(deviations.read() + weights * std::pow(means.read() - centre, 2.0F)) *
                         counts.variance_scale);
    mean.fill(0, centre);
  });
}

}  // namespace jumar::abi::vector
