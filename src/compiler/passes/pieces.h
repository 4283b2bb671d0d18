// Loops that work on a tile one piece after another, so that their temporaries need little room.
#pragma once

#include "compiler/ir/builder.h"

namespace jumar::compiler {

// About this many lanes make a piece.
inline constexpr int64_t kLanesOfAPiece = 1024;

// The same piece of each of several tiles.
struct Piece {
  Builder& build;
  int axis;
  Value* start;
  int64_t thickness;

  Value* of(Value* whole) const;
  // `whole`, with `part` in this piece's place.
  Value* put(Value* whole, Value* part) const;
};

using Revision = std::function<Value*(const Piece&, Value* so_far)>;

// Revises `value` once for each piece along `axis` of a tile of this type, unless the scalar `skips` holds.
Value* revise_by_pieces(Builder& build, Value* value, Value* skips, const Type& type, int axis,
                        const Revision& revise);
// Replaces each piece of `value` by what `compute` makes of it, unless `skips` holds.
Value* replace_by_pieces(Builder& build, Value* value, Value* skips, const Revision& compute);

}  // namespace jumar::compiler
