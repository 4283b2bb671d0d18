#include "compiler/analysis/windows.h"

#include <algorithm>

#include "compiler/analysis/axes.h"

namespace jumar::compiler {
namespace {

using Stride = std::optional<Polynomial>;

// Index expressions are small; beyond this an expression is treated as irregular.
constexpr size_t kMaxTerms = 16;

Stride sum(Stride left, const Stride& right) {
  if (!left || !right || left->terms.size() + right->terms.size() > kMaxTerms) return std::nullopt;
  for (const Polynomial::Term& term : right->terms) {
    const auto like = std::ranges::find(left->terms, term.scalars, &Polynomial::Term::scalars);
    if (like == left->terms.end())
      left->terms.push_back(term);
    else if (__builtin_add_overflow(like->factor, term.factor, &like->factor))
      return std::nullopt;
  }
  std::erase_if(left->terms, [](const Polynomial::Term& term) { return term.factor == 0; });
  return left;
}

Stride scaled(Stride stride, int64_t factor) {
  if (!stride) return stride;
  for (Polynomial::Term& term : stride->terms)
    if (__builtin_mul_overflow(term.factor, factor, &term.factor)) return std::nullopt;
  return sum(stride, Polynomial{});
}

Stride scaled(Stride stride, Value* scalar) {
  if (const std::optional<int64_t> factor = constant_of(scalar)) return scaled(std::move(stride), *factor);
  if (stride)
    for (Polynomial::Term& term : stride->terms) term.scalars.push_back(scalar);
  return stride;
}

bool is_zero(const Stride& stride) { return stride && stride->terms.empty(); }

class Strides {
 public:
  Stride of(Value* value, int axis) {
    if (axis == kMixedAxis) return std::nullopt;
    if (axis == kNoAxis || value->type.shape[axis] == 1) return Polynomial{};
    if (!value->maker() || !is_pure(value->op->opcode)) return std::nullopt;
    if (!known_.contains({value, axis})) known_[{value, axis}] = compute(*value->op, axis);
    return known_[{value, axis}];
  }

 private:
  Stride compute(const Op& op, int axis) {
    const auto operand = [&](size_t index) { return of(op.operands[index], source_axis(op, index, axis)); };
    if (op.opcode == Opcode::Iota) return Polynomial{{{1, {}}}};
    if (op.opcode == Opcode::Slice) return scaled(of(op.operands[0], axis), op.numbers[axis]);
    if (op.opcode == Opcode::Reshape && source_axis(op, 0, axis) == kMixedAxis) return regrouped(op, axis);
    if (is_view(op.opcode)) return operand(0);
    if (!is_elementwise(op.opcode)) return std::nullopt;
    bool is_constant = true;
    for (size_t index = 0; index < op.operands.size(); ++index)
      is_constant = is_constant && is_zero(operand(index));
    if (is_constant) return Polynomial{};
    const Type &from = op.operands[0]->type, &to = op.type();
    if (!to.pointer && !to.is(Element::I32) && !to.is(Element::I64)) return std::nullopt;
    switch (op.opcode) {
      case Opcode::Add:
      case Opcode::Advance: return sum(operand(0), operand(1));
      case Opcode::Sub: return sum(operand(0), scaled(operand(1), -1));
      case Opcode::Mul:
        if (Value* factor = uniform(op.operands[1])) return scaled(operand(0), factor);
        if (Value* factor = uniform(op.operands[0])) return scaled(operand(1), factor);
        return std::nullopt;
      case Opcode::Convert:
      case Opcode::ConvertU: return from.is_integer() && to.is_integer() ? operand(0) : std::nullopt;
      case Opcode::Bitcast: return bytes_of(from.element) == bytes_of(to.element) ? operand(0) : std::nullopt;
      default: return std::nullopt;
    }
  }

  // A reshape that splits or merges axes keeps strides if its operand is evenly spaced in row-major order.
  Stride regrouped(const Op& op, int axis) {
    Value* source = op.operands[0];
    const Stride unit = of(source, source->type.column_axis());
    const auto expected = [&](const Type& type, int along) {
      return scaled(unit, type.with(Shape(type.shape.begin() + along + 1, type.shape.end())).count());
    };
    for (const int along : source->type.long_axes())
      if (!is_zero(sum(of(source, along), scaled(expected(source->type, along), -1)))) return std::nullopt;
    return expected(op.type(), axis);
  }

  std::map<std::pair<Value*, int>, Stride> known_;
};

void collect_terms(const MaskTerm& term, std::vector<MaskTerm>& terms) {
  Op* op = term.condition->maker();
  if (constant_of(term.condition) == 1) return;
  if (op != nullptr && op->opcode == Opcode::And && terms.size() < 4 * kMaxTerms) {
    for (Value* operand : op->operands) collect_terms({operand, term.views}, terms);
  } else if (op != nullptr && is_view(op->opcode)) {
    MaskTerm inner{op->operands[0], term.views};
    inner.views.push_back(op);
    collect_terms(inner, terms);
  } else {
    terms.push_back(term);
  }
}

std::optional<int64_t> slope_of(const MaskTerm& term, const Side& side) {
  const int axis = side.axis < 0 ? kNoAxis : term.axis(side.axis);
  if (is_zero(stride_of(term.condition, axis))) return 0;
  const Op* op = term.condition->maker();
  if (op == nullptr || (op->opcode != Opcode::Lt && op->opcode != Opcode::Le) ||
      !op->operands[0]->type.is_integer())
    return std::nullopt;
  const Stride slope = sum(stride_of(op->operands[0], axis), scaled(stride_of(op->operands[1], axis), -1));
  return slope ? slope->constant() : std::nullopt;
}

}  // namespace

std::optional<int64_t> Polynomial::constant() const {
  if (terms.empty()) return 0;
  if (terms.size() == 1 && terms[0].scalars.empty()) return terms[0].factor;
  return std::nullopt;
}

std::optional<Polynomial> stride_of(Value* value, int axis) { return Strides().of(value, axis); }

int MaskTerm::axis(int axis) const {
  for (const Op* view : views)
    if (axis >= 0) axis = source_axis(*view, 0, axis);
  return axis;
}

std::vector<MaskTerm> terms_of(Value* mask) {
  std::vector<MaskTerm> terms;
  collect_terms({mask, {}}, terms);
  return terms;
}

bool Side::starts_at_zero() const {
  return std::ranges::all_of(bounds, [](const Bound& bound) { return bound.slope > 0; });
}

std::vector<int> Window::axes() const {
  std::vector<int> spanned{rows.axis, columns.axis};
  std::erase(spanned, -1);
  return spanned;
}

std::optional<Window> find_window(const Op& access, int row_axis, int column_axis) {
  Value* pointer = access.operands[kPointer];
  const auto side = [&](int axis) { return Side{axis, axis < 0 ? 1 : pointer->type.shape[axis]}; };
  Window window{side(row_axis), side(column_axis)};
  const Stride across = stride_of(pointer, column_axis), down = stride_of(pointer, row_axis);
  if (!down || (window.columns.extent > 1 && (!across || across->constant() != 1))) return std::nullopt;
  window.row_stride = *down;
  for (const MaskTerm& term : terms_of(access.operands[kMask])) {
    const std::optional<int64_t> row_slope = slope_of(term, window.rows),
                                 column_slope = slope_of(term, window.columns);
    if (!row_slope || !column_slope || (*row_slope != 0 && *column_slope != 0)) return std::nullopt;
    if (*row_slope != 0)
      window.rows.bounds.push_back({term, *row_slope});
    else if (*column_slope != 0)
      window.columns.bounds.push_back({term, *column_slope});
    else
      window.guards.push_back(term);
  }
  return window;
}

std::optional<Window> find_window(const Op& access) {
  const std::vector<int> axes = access.operands[kPointer]->type.long_axes();
  const int column_axis = axes.empty() ? -1 : axes.back();
  if (axes.size() >= 2)
    if (std::optional<Window> window = find_window(access, axes[axes.size() - 2], column_axis)) return window;
  return find_window(access, -1, column_axis);
}

std::optional<Window> find_matrix_window(const Op& access) {
  if (access.operands[kPointer]->type.rank() != 2) return std::nullopt;
  for (const int row_axis : {0, 1}) {
    std::optional<Window> window = find_window(access, row_axis, 1 - row_axis);
    if (window && window->rows.starts_at_zero() && window->columns.starts_at_zero()) return window;
  }
  return std::nullopt;
}

}  // namespace jumar::compiler
