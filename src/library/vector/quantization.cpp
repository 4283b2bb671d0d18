// Quantisation and its inverses, which are all one affine map and a conversion.
#include <cmath>

#include "library/vector/routine.h"
#include "numeric/convert.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

// A type that has only some of the modes falls back on its own.
Rounding rounding_for(DataType type, RoundMode mode) {
  const Rounding asked = api::vector::rounding_of(mode);
  if (type == DataType::Fp8E4M3 || type == DataType::Fp8E5M2) return Rounding::NearestEven;
  if (type == DataType::HiFloat8) return asked == Rounding::Hybrid ? asked : Rounding::NearestAway;
  return asked == Rounding::Hybrid || asked == Rounding::Odd ? Rounding::NearestEven : asked;
}

bool is_float4(DataType type) { return numeric::is_float(type) && bits_of(type) == 4; }

// AscendQuant to int8_t, and AscendAntiQuant from integers to half, round each step to half.
DataType working_type(const Affine& call) {
  const DataType from = call.src.type, to = call.dst.type;
  const bool quantizes = to == DataType::Int8 && from != DataType::BFloat16;
  const bool restores = to == DataType::Half && numeric::is_integer(from) && bits_of(from) <= 8;
  return !call.has_policy && (quantizes || restores) ? DataType::Half : DataType::Float;
}

bool narrows(const Affine& call) { return bits_of(call.dst.type) <= 8; }

// The chip lists the types of a source, a scale and a result that go together.
arch::Key scale_types_of(const Affine& call) {
  using arch::Key;
  if (narrows(call)) return Key("library.QuantizeScales");
  if (bits_of(call.src.type) <= 8)
    return call.by_rows ? Key("library.AntiQuantizeRowScales") : Key("library.AntiQuantizeScales");
  if (call.by_rows) return Key("library.DequantizeRowScales");
  return call.scale.form == Form::Scalar ? Key("library.DequantizeScale") : Key("library.DequantizeScales");
}

void check_scale_types(Routine& routine, const char* api, const Affine& call) {
  if (narrows(call) && !call.has_policy) return;  // its prototypes fix the types
  const DataType from = call.src.type, to = call.dst.type;
  machine::Core& core = routine.request().core();
  if (!routine.request().chip().operation(scale_types_of(call)).gives(to, from, call.scale_type))
    core.error(FindingKind::BadParameter, "{} does not have `{}` from {} to {} with {} of {} in this form",
               core.arch(), api, from, to, call.scale.form == Form::Scalar ? "a scale" : "scales",
               call.scale_type);
  routine.require(call.offset.form == Form::Absent || is_float4(from) || is_float4(to) ||
                      call.offset_type == call.scale_type,
                  "an offset of the type of the scale",
                  call.offset.form == Form::Scalar ? Severity::Warning : Severity::Error);
}

void check_rules(Routine& routine, const Affine& call, const View& scales) {
  const auto [rows, columns, pitch] = call.extents;
  const DataType from = call.src.type, to = call.dst.type, narrow = bits_of(from) < bits_of(to) ? from : to;
  routine.require_v2(call.has_policy, "with a policy");
  if (call.has_policy) {
    routine.require_whole_blocks("`n`", columns, narrow, rows > 1 ? Severity::Error : Severity::Warning);
    routine.require(call.group_size < 0 || call.group_size % 32 == 0,
                    "a `groupSize` that is a multiple of 32");
    routine.require(call.group_size >= 0 || !is_float4(narrow), "PER_GROUP for a float of 4 bits");
  } else if (from == DataType::Int32) {
    routine.require_whole_blocks("a row of the source", pitch, from,
                                 rows > 1 ? Severity::Error : Severity::Warning);
  } else if (rows > 1) {
    routine.require_whole_blocks("a row", pitch, narrow);
  } else {
    routine.require_whole_blocks("the count", pitch, from, Severity::Warning);
  }
  if (narrows(call) && !call.has_policy) {
    routine.require(!is_float4(to), "PER_GROUP for a float of 4 bits");
    routine.require(!scales.is_vector() || rows > 1 || columns % 32 == 0,
                    "a `scaleCount` that is a multiple of 32", Severity::Warning);
    if (scales.type == DataType::Float)
      routine.check_domain(
          scales, one_row(columns),
          {[](float x) { return std::abs(x) > 65504; }, "a scale that a half can hold", Severity::Error});
  }
  call.may_share ? routine.check_overlaps({{"dst", "src"}}) : routine.check_overlaps();
}

}  // namespace

void quantize(const Invocation& invocation, const Affine& call) {
  Routine routine(invocation);
  routine.require_types(call.dst.type, call.src.type);
  const auto [rows, columns, pitch] = call.extents;
  if (!routine || rows == 0 || columns == 0) return;
  if (!routine.request().in_range("group size", std::min(call.tile_rows, call.tile_columns), 1, INT32_MAX))
    return;
  const int64_t across = divide_up(columns, call.tile_columns);
  const Extents tiles{divide_up(rows, call.tile_rows), across, across};
  const View src = routine.input("src", call.src, call.extents),
             offsets = routine.input(
                 "offset", is_float4(call.src.type) || is_float4(call.dst.type) ? Argument{} : call.offset,
                 tiles);
  const View dst =
      routine.output("dst", call.dst, {rows, columns, call.dst_pitch != 0 ? call.dst_pitch : pitch});
  View scales = routine.input("scale", call.scale, tiles);
  // A uint64_t scale is a float in its low half.
  if (scales.type == DataType::UInt64) scales.type = DataType::Float;
  if (!routine) return;
  check_rules(routine, call, scales);
  check_scale_types(routine, invocation.api, call);
  const DataType working = working_type(call);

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
      if (call.offset_first) x = x + parameter(offsets);
      x = x * parameter(scales);
      if (!call.offset_first) x = x + parameter(offsets);
      pass.store(dst.at(row, column), x, rounding_for(dst.type, call.mode));
    }
  }
  // Bytes become halves, or become anything in registers, with no step in between.
  const bool is_direct = bits_of(call.src.type) <= 8 && (call.has_policy || dst.type == DataType::Half);
  routine.run({Scratch::Perhaps, is_direct ? 0 : scratch::least(1)});
}

}  // namespace jumar::abi::vector
