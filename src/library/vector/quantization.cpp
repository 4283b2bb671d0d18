// Quantisation and its inverses, which are all one affine map and a conversion.
#include "library/vector/routine.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

// A type that has only some of the modes falls back on its own.
Rounding rounding_for(DataType type, RoundMode mode) {
  const Rounding asked = api::vector::rounding_of(mode);
  if (type == DataType::Fp8E4M3 || type == DataType::Fp8E5M2) return Rounding::NearestEven;
  return type == DataType::HiFloat8 && asked != Rounding::Hybrid ? Rounding::NearestAway : asked;
}

}  // namespace

void quantize(const Invocation& invocation, const Affine& call) {
  Routine routine(invocation);
  const auto [rows, columns, pitch] = call.extents;
  if (!routine || rows == 0 || columns == 0) return;
  if (!routine.request().in_range("group size", std::min(call.tile_rows, call.tile_columns), 1, INT32_MAX))
    return;
  const int64_t across = divide_up(columns, call.tile_columns);
  const Extents tiles{divide_up(rows, call.tile_rows), across, across};
  const View src = routine.input("src", call.src, call.extents),
             offsets = routine.input("offset", call.offset, tiles);
  const View dst =
      routine.output("dst", call.dst, {rows, columns, call.dst_pitch != 0 ? call.dst_pitch : pitch});
  View scales = routine.input("scale", call.scale, tiles);
  // A uint64_t scale is a float in its low half.
  if (scales.type == DataType::UInt64) scales.type = DataType::Float;
  if (!routine) return;
  // The older chips add the offset in half, when that is the result's type.
  const bool adds_halves = dst.type == DataType::Half && routine.request().has("quant_in_half");
  const DataType working = call.in_half ? DataType::Half : DataType::Float;

  // A pass takes the rows that share a row of scales, and the columns that share a column of them.
  const Size block{call.tile_rows == 1 ? rows : call.tile_rows,
                   call.tile_columns == 1 ? columns : call.tile_columns};
  for (int64_t row = 0; row < rows; row += block.rows) {
    for (int64_t column = 0; column < columns; column += block.columns) {
      Pass& pass = routine.pass(std::min(block.rows, rows - row), std::min(block.columns, columns - column));
      const auto parameter = [&](const View& table) {
        View view = table.at(row / call.tile_rows, column / call.tile_columns);
        if (call.tile_rows != 1) view.pitch = 0;
        if (call.tile_columns != 1) view.step = 0;
        return pass.load(view, working);
      };
      Value x = pass.load(src.at(row, column), working);
      if (call.offset_first && offsets) {
        x = x + parameter(offsets);
        if (adds_halves) x = pass.convert(pass.convert(x, DataType::Half), DataType::Float);
      }
      x = x * parameter(scales);
      if (!call.offset_first) x = x + parameter(offsets);
      pass.store(dst.at(row, column), x, rounding_for(dst.type, call.mode));
    }
  }
  routine.run({Scratch::Perhaps});
}

}  // namespace jumar::abi::vector
