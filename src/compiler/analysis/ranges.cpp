#include "compiler/analysis/ranges.h"

#include <algorithm>
#include <numeric>

#include "compiler/analysis/arrays.h"

namespace jumar::compiler {
namespace {

using Wide = __int128_t;

// Larger divisors tell nothing more, and their products could overflow.
constexpr int64_t kLargestDivisor = int64_t{1} << 31;

Interval whole(const Type& type) {
  if (type.is(Element::Bool)) return {0, 1};
  const int64_t most = type.is_integer() ? INT64_MAX >> (64 - width_of(type.element)) : INT64_MAX;
  return {-most - 1, most};
}

// The hull of `ends` if the type holds it; otherwise the value may wrap to anything.
Interval hull(const Type& type, std::initializer_list<Wide> ends) {
  const Interval all = whole(type);
  const auto [low, high] = std::minmax(ends);
  if (low < all.low || high > all.high) return {all.low, all.high, true};
  return {static_cast<int64_t>(low), static_cast<int64_t>(high)};
}

Interval verdict(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1}; }

}  // namespace

Interval Ranges::of(Value* value) {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  return known_[value] = value->type.is_integer() ? compute(value) : whole(value->type);
}

bool Ranges::may_overflow(Value* value) {
  return std::ranges::any_of(computed_from({value}), [&](Value* source) { return of(source).may_wrap; });
}

bool Ranges::may_skip(const Op& loop) {
  return of(loop.operands[kLower]).high >= of(loop.operands[kUpper]).low;
}

Interval Ranges::compute(Value* value) {
  const Type& type = value->type;
  const Op* op = value->op;
  if (op == nullptr) return whole(type);
  if (op->opcode == Opcode::For && value == op->regions[0].arguments[0]) {
    const Interval lower = of(op->operands[kLower]), upper = of(op->operands[kUpper]);
    if (upper.high <= lower.low) return {lower.low, lower.low};
    Wide last = Wide{upper.high} - 1;
    if (const auto step = constant_of(op->operands[kStep]); step > 0 && lower.low == lower.high)
      last -= (last - lower.low) % *step;
    return hull(type, {lower.low, last});
  }
  if (value->is_argument) return whole(type);
  switch (op->opcode) {
    case Opcode::Constant: return {op->numbers[0], op->numbers[0]};
    case Opcode::Iota: return hull(type, {op->numbers[0], op->numbers[0] + type.count() - 1});
    case Opcode::ProgramId:
      return {0, (kernel_.grid_fixed ? (*kernel_.grid)[op->numbers[0]] : INT32_MAX) - 1};
    case Opcode::Core: return {0, 1};
    case Opcode::NumPrograms: return {1, INT32_MAX};
    case Opcode::Broadcast:
    case Opcode::Reshape:
    case Opcode::Permute:
    case Opcode::Slice: return {of(op->operands[0]).low, of(op->operands[0]).high};
    case Opcode::Select: {
      const Interval a = of(op->operands[1]), b = of(op->operands[2]);
      return hull(type, {a.low, a.high, b.low, b.high});
    }
    case Opcode::Convert:
    case Opcode::ConvertU: {
      const Interval from = of(op->operands[0]);
      if (!op->operands[0]->type.is_integer() || (op->opcode == Opcode::ConvertU && from.low < 0))
        return whole(type);
      return hull(type, {from.low, from.high});
    }
    default:
      return (is_arithmetic(op->opcode) || is_comparison(op->opcode)) && op->operands[0]->type.is_integer()
                 ? arithmetic(*op)
                 : whole(type);
  }
}

Interval Ranges::arithmetic(const Op& op) {
  const Type& type = op.type();
  const Interval a = of(op.operands[0]), b = of(op.operands[1]);
  const Wide a0 = a.low, a1 = a.high, b0 = b.low, b1 = b.high;
  const bool natural = a0 >= 0 && b0 >= 0, apart = a1 < b0 || b1 < a0, same = a0 == b1 && a1 == b0;
  switch (op.opcode) {
    case Opcode::Add: return hull(type, {a0 + b0, a1 + b1});
    case Opcode::Sub: return hull(type, {a0 - b1, a1 - b0});
    case Opcode::Mul: return hull(type, {a0 * b0, a0 * b1, a1 * b0, a1 * b1});
    case Opcode::Div:
      if (b0 > 0) return hull(type, {a0 / b0, a0 / b1, a1 / b0, a1 / b1});
      return natural ? Interval{0, a.high} : whole(type);
    case Opcode::Rem:
      if (a0 < 0) return whole(type);
      return {0, b0 > 0 ? std::min(a.high, b.high - 1) : a.high};
    case Opcode::Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Opcode::Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Opcode::And: return natural ? Interval{0, std::min(a.high, b.high)} : whole(type);
    case Opcode::Lt: return verdict(a1 < b0, a0 >= b1);
    case Opcode::Le: return verdict(a1 <= b0, a0 > b1);
    case Opcode::Eq: return verdict(same, apart);
    case Opcode::Ne: return verdict(apart, same);
    default: return whole(type);
  }
}

int64_t Ranges::divisor_of(Value* value) {
  if (const auto found = divisors_.find(value); found != divisors_.end()) return found->second;
  return divisors_[value] = compute_divisor(value);
}

int64_t Ranges::compute_divisor(Value* value) {
  if (const std::optional<int64_t> word = constant_of(value))
    return *word > -kLargestDivisor && *word < kLargestDivisor
               ? std::abs(*word)
               : std::gcd(*word % kLargestDivisor, kLargestDivisor);
  const Op* op = value->op;
  if (op == nullptr || !value->type.is_integer()) return 1;
  const auto of = [&](size_t index) { return divisor_of(op->operands[index]); };
  switch (op->opcode) {
    case Opcode::For: return value == op->regions[0].arguments[0] ? std::gcd(of(kLower), of(kStep)) : 1;
    case Opcode::Mul: {
      const int64_t product = of(0) * of(1);
      return product <= kLargestDivisor ? product : std::gcd(product, kLargestDivisor);
    }
    case Opcode::Div: {
      const int64_t by = constant_of(op->operands[1]).value_or(0), dividend = of(0);
      return by > 0 && dividend % by == 0 ? dividend / by : 1;
    }
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Rem:
    case Opcode::Min:
    case Opcode::Max: return std::gcd(of(0), of(1));
    case Opcode::Select: return std::gcd(of(1), of(2));
    case Opcode::Convert: return op->operands[0]->type.is_integer() ? of(0) : 1;
    default: return 1;
  }
}

}  // namespace jumar::compiler
