// Folds, running sums, quantisation and ranking: the routines that work along an axis of a matrix.
#include <cmath>
#include <numeric>

#include "library/vector/routine.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

template <class Value>
Value combine(Fold kind, Value sofar, Value next) {
  switch (kind) {
    case Fold::Product: return sofar * next;
    case Fold::Max:
      return next != next ? next : std::max(sofar, next);  // NOLINT(misc-redundant-expression): NaN
    case Fold::Min: return next != next ? next : std::min(sofar, next);  // NOLINT(misc-redundant-expression)
    case Fold::Any: return sofar != 0 || next != 0;
    case Fold::All: return sofar != 0 && next != 0;
    default: return sofar + next;
  }
}

template <class Value, class Precise>
void fold_as(Fold kind, const Matrix& dst, const Matrix& src, int64_t rows, bool along_rows) {
  std::vector<Precise> results(dst.columns());
  for (int64_t row = 0; row < rows; ++row) {
    const std::valarray<Value> values = src.read<Value>(row);
    for (size_t column = 0; column < values.size(); ++column) {
      Precise& result = results[along_rows ? row : column];
      result =
          (along_rows ? column : row) == 0 ? values[column] : combine<Precise>(kind, result, values[column]);
    }
  }
  const auto divisor = static_cast<Precise>(kind != Fold::Mean ? 1 : along_rows ? src.columns() : rows);
  std::valarray<Value> narrowed(results.size());
  for (size_t i = 0; i < results.size(); ++i) narrowed[i] = static_cast<Value>(results[i] / divisor);
  dst.write(0, narrowed);
}

// A uint64_t scale is a float in its low half.
Row scales_in(const Matrix& scales, int64_t row) {
  if (scales.type() != DataType::UInt64) return scales.read(row);
  const std::valarray<Integer> words = scales.read<Integer>(row);
  Row result(words.size());
  for (size_t i = 0; i < words.size(); ++i) result[i] = std::bit_cast<float>(static_cast<uint32_t>(words[i]));
  return result;
}

template <class Value>
std::vector<uint32_t> order_of(const std::valarray<Value>& values, bool descending, bool nan_first) {
  std::vector<uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t left, uint32_t right) {
    const Value a = values[left], b = values[right];
    const bool a_is_nan = a != a, b_is_nan = b != b;  // NOLINT(misc-redundant-expression)
    if (a_is_nan != b_is_nan) return a_is_nan == nan_first;
    if (a_is_nan || a == b) return left < right;
    return descending ? a > b : a < b;
  });
  return order;
}

template <class Value>
std::valarray<Value> first_in_order(const std::valarray<Value>& values, const std::vector<uint32_t>& order,
                                    size_t count) {
  std::valarray<Value> result(count);
  for (size_t i = 0; i < count; ++i) result[i] = values[order[i]];
  return result;
}

}  // namespace

void fold(const Invocation& invocation, Fold kind, const Argument& dst, const Argument& src,
          const Extents& extents, bool along_rows) {
  Routine routine(invocation);
  if (!routine || !routine.request().in_range("length of the reduced axis",
                                              along_rows ? extents.columns : extents.rows, 1, INT32_MAX))
    return;
  const Matrix values = routine.input("src", src, extents);
  const Matrix results = routine.output("dst", dst, one_row(along_rows ? extents.rows : extents.columns));
  routine.run(1, [=] {
    numeric::is_integer(values.type())
        ? fold_as<Integer, Integer>(kind, results, values, extents.rows, along_rows)
        : fold_as<float, double>(kind, results, values, extents.rows, along_rows);
  });
}

void xor_sum(const Invocation& invocation, const Argument& dst, const Argument& a, const Argument& b,
             int64_t count) {
  Routine routine(invocation);
  if (!routine) return;
  const Matrix left = routine.input("src0", a, one_row(count)),
               right = routine.input("src1", b, one_row(count));
  const Matrix result = routine.output("dst", dst, one_row(1));
  routine.use_scratch(numeric::bytes_of(a.type, count));
  routine.run(6, [=] {
    const std::valarray<Integer> differences = left.read<Integer>() ^ right.read<Integer>();
    result.write(0, std::valarray<Integer>(count > 0 ? differences.sum() : 0, 1));
  });
}

void cumulative_sum(const Invocation& invocation, const Argument& dst, const Argument& last_row,
                    const Argument& src, const Extents& extents, bool along_rows) {
  using api::vector::kHalfFloat;
  Routine routine(invocation);
  if (!routine) return;
  routine.request().require({kHalfFloat, kHalfFloat, kHalfFloat}, src.type);
  const Matrix values = routine.input("src", src, extents), sums = routine.output("dst", dst, extents);
  const Matrix last = routine.output("lastRow", last_row, one_row(extents.columns));
  if (along_rows) routine.use_scratch(extents.columns * sizeof(float));
  routine.run(along_rows ? 3 : 1, [=] {
    Row running(extents.columns);
    for (int64_t row = 0; row < extents.rows; ++row) {
      const Row next = values.read(row);
      if (along_rows)
        std::partial_sum(std::begin(next), std::end(next), std::begin(running));
      else
        running += next;
      sums.write(row, running);
    }
    last.write(0, running);
  });
}

void quantize(const Invocation& invocation, const Affine& call) {
  Routine routine(invocation);
  if (!routine || call.extents.rows == 0 || call.extents.columns == 0) return;
  if (!routine.request().in_range("group size", std::min(call.tile_rows, call.tile_columns), 1, INT32_MAX))
    return;
  const Extents extents = call.extents;
  const int64_t tile_rows = call.tile_rows, tile_columns = call.tile_columns,
                across = divide_up(extents.columns, tile_columns);
  const Extents tiles{divide_up(extents.rows, tile_rows), across, across};
  const Matrix src = routine.input("src", call.src, extents),
               scales = routine.input("scale", call.scale, tiles);
  const Matrix offsets = routine.input("offset", call.offset, tiles);
  // A type that has only some of the modes falls back on its own.
  const DataType type = call.dst.type;
  Rounding rounding = api::vector::rounding_of(call.mode);
  if (type == DataType::Fp8E4M3 || type == DataType::Fp8E5M2) rounding = Rounding::NearestEven;
  if (type == DataType::HiFloat8 && rounding != Rounding::Hybrid) rounding = Rounding::NearestAway;
  const Matrix dst = routine.output(
      "dst", call.dst, {extents.rows, extents.columns, call.dst_pitch != 0 ? call.dst_pitch : extents.pitch},
      routine.request().conversion(type, true, rounding));
  // The older chips add the offset in half, when that is the result's type.
  const bool adds_halves = type == DataType::Half && routine.request().arch() != Arch::Dav3510;
  const auto shifted = [adds_halves](float value, float offset) {
    return adds_halves
               ? numbers::decode_float(DataType::Half, numbers::encode_float(DataType::Half, value + offset))
               : value + offset;
  };
  routine.run(4, [=, offset_first = call.offset_first] {
    for (int64_t row = 0; row < extents.rows; ++row) {
      const Row scale = scales_in(scales, row / tile_rows), offset = offsets.read(row / tile_rows);
      Row x = src.read(row);
      for (size_t i = 0; i < x.size(); ++i) {
        const size_t tile = i / tile_columns;
        x[i] = offset_first ? shifted(x[i], offset[tile]) * scale[tile] : x[i] * scale[tile] + offset[tile];
      }
      dst.write(row, x);
    }
  });
}

void rank(const Invocation& invocation, const Ranking& call) {
  using namespace api::vector;
  Routine routine(invocation);
  if (!routine) return;
  const TypeSet older = call.is_top_k ? kHalfFloat : 0;
  routine.request().require({older, older, kMovable | kIntegers}, call.src.type);
  if (!routine.request().in_range("k", call.kept, call.is_top_k ? 1 : 0, call.extents.columns)) return;
  const Extents extents = call.extents;
  const auto kept = [&](const Argument& result) {
    return Extents{extents.rows, call.kept,
                   call.whole_blocks ? round_up(call.kept, block_lanes(result.type)) : call.kept};
  };
  const Matrix src = routine.input("src", call.src, extents),
               finished = routine.input("finish", call.finished, one_column(extents.rows));
  const Matrix labels =
      routine.input("srcIndex", call.src_index, call.whole_blocks ? one_row(extents.columns) : extents);
  const Matrix dst = routine.output("dstValue", call.dst, kept(call.dst), Conversion{}),
               indices = routine.output("dstIndex", call.dst_index, kept(call.dst_index));
  routine.use_scratch(8 * extents.columns);
  routine.run(2 * std::bit_width<uint64_t>(extents.columns), [=] {
    const auto rank_row = [&](int64_t row, const auto& values) {
      const std::vector<uint32_t> order = order_of(values, call.descending, call.descending || call.is_top_k);
      std::valarray<Integer> names = labels.read<Integer>(call.whole_blocks ? 0 : row);
      if (!labels) std::iota(std::begin(names), std::end(names), 0);
      if (finished.at(row) != 0) names = extents.columns;
      dst.write(row, first_in_order(values, order, call.kept));
      indices.write(row, first_in_order(names, order, call.kept));
    };
    for (int64_t row = 0; row < extents.rows; ++row)
      numeric::is_integer(src.type()) ? rank_row(row, src.read<Integer>(row)) : rank_row(row, src.read(row));
  });
}

}  // namespace jumar::abi::vector
