// Folds and running sums along an axis of a matrix. Floats are combined as float.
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
          const Extents& extents, bool along_rows) {
  Routine routine(invocation);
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
  routine.run({invocation.reuses_source ? Scratch::None : Scratch::Perhaps});
}

void xor_sum(const Invocation& invocation, const Argument& dst, const Argument& a, const Argument& b,
             int64_t count) {
  Routine routine(invocation);
  if (!routine || !routine.request().in_range("calCount", count, 1, INT32_MAX)) return;
  Program& program = routine.program(Kept::Rows, 1);
  Pass& pass = program.pass(count);
  const Value left = pass.load_as_is(routine.input("src0", a, one_row(count))),
              right = pass.load_as_is(routine.input("src1", b, one_row(count)));
  fold_into(program, pass, Operation::Add, routine.output_line("dst", dst, 1),
            (left | right) & ~(left & right));
  routine.run({Scratch::Always});
}

// Line by line, so along rows each line is a column that must be gathered and scattered.
void cumulative_sum(const Invocation& invocation, const Argument& dst, const Argument& last_row,
                    const Argument& src, const Extents& extents, bool along_rows) {
  Routine routine(invocation);
  if (!routine) return;
  routine.request().require("library.CumSum", src.type);
  const View values = routine.input("src", src, extents), sums = routine.output("dst", dst, extents);
  if (!routine || extents.rows == 0) return;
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
