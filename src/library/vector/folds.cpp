// Folds and running sums along an axis of a matrix. Floats are combined as float.
#include "isa/vector/values.h"
#include "library/vector/routine.h"
#include "numeric/convert.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

Operation operation_of(Fold kind) {
  switch (kind) {
    case Fold::Product: return Operation::Mul;
    case Fold::Max:
    case Fold::Any: return Operation::Max;
    case Fold::Min:
    case Fold::All: return Operation::Min;
    default: return Operation::Add;
  }
}

// The result is held until the fold is complete, since it may replace the start of the source.
void fold_into(Program& program, Pass& pass, Operation operation, const View& dst, Value values,
               Value divisor = 1) {
  const View held = program.hold(values.type());
  pass.fold(operation, held, values);
  Pass& line = program.pass_over_lines();
  line.store(dst, divisor.literal == 1 ? line.load_as_is(held) : line.load_as_is(held) / divisor);
}

}  // namespace

void fold(const Invocation& invocation, Fold kind, const Argument& dst, const Argument& src,
          const Extents& extents, bool along_rows, bool padded) {
  Routine routine(invocation);
  routine.require_type(src.type);
  const int64_t length = along_rows ? extents.columns : extents.rows,
                count = along_rows ? extents.rows : extents.columns;
  if (!routine || !routine.request().in_range("length of the reduced axis", length, 1, INT32_MAX)) return;
  const View values = routine.input("src", src, extents);
  Program& program = routine.program(along_rows ? Kept::Rows : Kept::Columns, count);
  Pass& pass = program.pass(length);
  Value x = numeric::is_integer(src.type) ? pass.load_as_is(values) : pass.load(values);
  if (kind == Fold::Any || kind == Fold::All) x = where(x != 0, 1, 0);
  fold_into(program, pass, operation_of(kind), routine.output("dst", dst, one_row(count)), x,
            kind == Fold::Mean ? static_cast<double>(length) : 1);
  routine.check_overlaps();
  const bool is_logical = kind == Fold::Any || kind == Fold::All;
  const bool may_be_packed =
      arch::routine_entry(routine.request().chip(), invocation.api).has_form("packed_rows");
  routine.require(padded || may_be_packed, "`srcInnerPad` to be true",
                  extents.pitch % block_lanes(src.type) == 0 ? Severity::Warning : Severity::Error);
  if (is_logical) {
    routine.check_domain(
        values, extents,
        {[](float value) { return value != 0 && value != 1; }, "values that are 0 or 1", Severity::Error});
  }
  if (invocation.reuses_source) routine.spoil(values);
  routine.run({invocation.reuses_source ? Scratch::None : Scratch::Perhaps});
}

void sum_rows(const Invocation& invocation, Fold kind, const Argument& dst, const Argument& src,
              const Extents& extents, DataType working) {
  Routine routine(invocation);
  routine.require_type(src.type);
  if (!routine) return;
  const auto [rows, columns, pitch] = extents;
  if (!routine.request().in_range("n", columns, 1, pitch) ||
      !routine.require(working == src.type || working == DataType::Float,
                       "an `accType` that is the source's type, or float"))
    return;
  routine.require_whole_blocks("`inner`", pitch, src.type);
  routine.require(pitch <= round_up(columns, block_lanes(src.type)),
                  "an `inner` that is `n`, rounded up to 32 bytes", Severity::Warning);
  const View values = routine.input("src", src, extents), sums = routine.output("dst", dst, one_row(rows));
  routine.check_overlaps();
  const int64_t repeats = divide_up(columns, isa::vector::lanes_per_repeat(working)),
                bytes = scratch::for_partial_sums(columns, bits_of(working) / 8);
  routine.claim({repeats > 1 ? Scratch::Always : Scratch::Perhaps, bytes, bytes}, 0);
  const Conversion each = routine.request().conversion(working, false),
                   last = routine.request().conversion(dst.type, true);
  routine.run_whole(2 * rows * repeats, [=] {
    std::vector<float> tree(std::bit_ceil<uint64_t>(columns));
    for (int64_t row = 0; row < rows; ++row) {
      std::ranges::fill(tree, 0);
      numeric::widen(values.type, values.at(row, 0).place.data(), tree.data(), columns);
      isa::vector::sum_groups(working, each, tree.data(), tree.size(), tree.size());
      const float total = kind == Fold::Mean ? tree[0] / static_cast<float>(columns) : tree[0];
      numeric::store(sums.type, sums.place.data(), row, isa::vector::encode_value(sums.type, total, last));
    }
  });
}

void xor_sum(const Invocation& invocation, const Argument& dst, const Argument& a, const Argument& b,
             int64_t count) {
  Routine routine(invocation);
  routine.require_type(a.type);
  if (!routine || !routine.request().in_range("calCount", count, 1, INT32_MAX)) return;
  Program& program = routine.program(Kept::Rows, 1);
  Pass& pass = program.pass(count);
  const std::array sources{routine.input("src0", a, one_row(count)),
                           routine.input("src1", b, one_row(count))};
  const Value left = pass.load_as_is(sources[0]), right = pass.load_as_is(sources[1]);
  // The sum is taken in float, so that it saturates and does not wrap.
  fold_into(program, pass, Operation::Add, routine.output_line("dst", dst, 1),
            pass.convert((left | right) & ~(left & right), DataType::Float));
  routine.check_overlaps();
  for (const View& source : sources)
    if (invocation.reuses_source) routine.spoil(source);
  routine.run({Scratch::Always});
}

// Line by line, so along rows each line is a column that must be gathered and scattered.
void cumulative_sum(const Invocation& invocation, const Argument& dst, const Argument& last_row,
                    const Argument& src, const Extents& extents, bool along_rows) {
  Routine routine(invocation);
  routine.require_type(src.type);
  if (!routine) return;
  const View values = routine.input("src", src, extents), sums = routine.output("dst", dst, extents);
  if (!routine ||
      !routine.require(extents.rows > 0 && extents.columns > 0, "an `outter` and an `inner` above 0"))
    return;
  routine.require_v2(invocation.other_algorithm, "with this algorithm");
  routine.require_whole_blocks("`inner`", extents.columns, src.type);
  const auto line_of = [&](const View& matrix, int64_t index) {
    return along_rows ? matrix.at(0, index).line() : matrix.at(index, 0);
  };
  Program& program = routine.program(Kept::Columns, along_rows ? extents.rows : extents.columns);
  const View running = program.hold();
  for (int64_t index = 0; index < (along_rows ? extents.columns : extents.rows); ++index) {
    Pass& line = program.pass_over_lines();
    const Value next = line.load(line_of(values, index));
    line.store(running, index == 0 ? next : next + line.load(running));
    line.store(line_of(sums, index), line.load(running));
  }
  Pass& last = routine.pass(1, extents.columns);
  last.store(routine.output("lastRow", last_row, one_row(extents.columns)),
             last.load_as_is(sums.at(extents.rows - 1, 0)));
  routine.run({along_rows ? Scratch::Always : Scratch::Perhaps});
}

}  // namespace jumar::abi::vector
