// Pointer and mask analysis: which loads and stores a DMA engine can do.
//
// A DMA moves a box: evenly spaced rows of adjacent elements. So the question is asked per axis, and only
// about differences: by how much does the pointer grow from one lane to the next, and is each term of the
// mask either constant over the box or a bound on one of its sides? Where the box starts is left to lowering,
// which evaluates the pointer at its corner. The remaining axes may be anything, which is how row gathers
// come about.
//
// Strides hold modulo the width of their type. So a box is right only if no index wraps between its lanes
// before it is widened or compared; progressions.h finds where that needs a test.
#pragma once

#include "compiler/ir/ir.h"

namespace jumar::compiler {

// A sum of products of scalars, each with a constant factor.
struct Polynomial {
  struct Term {
    int64_t factor;
    Values scalars;
  };
  std::vector<Term> terms;

  std::optional<int64_t> constant() const;
};

// The difference between neighbouring lanes along `axis`, if it is the same all over the tile.
std::optional<Polynomial> stride_of(Value* value, int axis);

// One of the conditions that a mask is the conjunction of.
struct MaskTerm {
  Value* condition;
  std::vector<Op*> views;  // that lead from the mask to the condition, outermost first

  // The condition's axis that the mask's `axis` runs along; see source_axis.
  int axis(int axis) const;
};
std::vector<MaskTerm> terms_of(Value* mask);

// A comparison whose left side gains `slope` on its right side with each lane.
struct Bound {
  MaskTerm term;
  int64_t slope;
};

struct Side {
  int axis = -1;  // none if the box is one lane thick
  int64_t extent = 1;
  std::vector<Bound> bounds;

  bool starts_at_zero() const;
};

struct Window {
  Side rows, columns;  // the elements of a row are adjacent in memory
  Polynomial row_stride;
  std::vector<MaskTerm> guards;  // constant over the box

  std::vector<int> axes() const;  // that the box spans
};

// The box of a Load, Store or Atomic over these axes, either of which may be -1.
std::optional<Window> find_window(const Op& access, int row_axis, int column_axis);
// The largest box over the tile's innermost axes.
std::optional<Window> find_window(const Op& access);
// The box of a whole matrix whose mask cuts off only its far ends, in row-major or else column-major order.
std::optional<Window> find_matrix_window(const Op& access);

}  // namespace jumar::compiler
