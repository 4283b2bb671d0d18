#include "compiler/passes/pieces.h"

#include <algorithm>

namespace jumar::compiler {

Value* Piece::of(Value* whole) const {
  return axis < 0 || thickness == whole->type.shape[axis] ? whole
                                                          : build.slice(whole, axis, start, thickness);
}

Value* Piece::put(Value* whole, Value* part) const {
  return part->type == whole->type ? part : build.insert(whole, part, axis, start);
}

Value* revise_by_pieces(Builder& build, Value* value, Value* skips, const Type& type, int axis,
                        const Revision& revise) {
  // A piece of a row starts on 32 bytes.
  const int64_t extent = axis < 0 ? 1 : type.shape[axis], unit = axis == type.column_axis() ? 16 : 1;
  int64_t thickness = std::max<int64_t>(kLanesOfAPiece * extent / type.count() / unit, 1) * unit;
  if (type.count() < 2 * kLanesOfAPiece) thickness = extent;
  for (int64_t first = 0; first < extent;) {
    // What is left over takes up to two thinner pieces.
    const int64_t left = extent - first;
    if (left < thickness) thickness = left < unit ? left : left - left % unit;
    const int64_t last = extent - left % thickness;
    Value* end = build.select(skips, build.word(0, {}), build.word(last, {}));
    value =
        build.loop(first, end, thickness, {value}, [&](Builder& inner, Value* start, const Values& so_far) {
          return Values{revise({inner, axis, start, thickness}, so_far[0])};
        })[0];
    first = last;
  }
  return value;
}

Value* replace_by_pieces(Builder& build, Value* value, Value* skips, const Revision& compute) {
  const int axis = value->type.count() == 1 ? -1 : value->type.long_axes().front();
  return revise_by_pieces(build, value, skips, value->type, axis, [&](const Piece& piece, Value* so_far) {
    return piece.put(so_far, compute(piece, piece.of(so_far)));
  });
}

}  // namespace jumar::compiler
