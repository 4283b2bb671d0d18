#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "compiler/analysis/ranges.h"
#include "compiler/ir/word.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

// The operand that an operation passes through unchanged, if any.
Value* identity(const Op& op, Ranges& ranges) {
  const Values& in = op.operands;
  if (op.opcode == Opcode::Select) {
    const std::optional<Word> condition = constant_of(in[0]);
    return condition ? in[*condition != 0 ? 1 : 2] : in[1] == in[2] ? in[1] : nullptr;
  }
  if (in.empty() || in[0]->type != op.type()) return nullptr;
  if (op.opcode == Opcode::Permute) return std::ranges::is_sorted(op.numbers) ? in[0] : nullptr;
  if (is_view(op.opcode) || (op.opcode >= Opcode::Convert && op.opcode <= Opcode::Bitcast)) return in[0];
  if (op.type().is_float() || in.size() != 2) return nullptr;
  const auto other_than = [&](Word neutral) {
    return constant_of(in[1]) == neutral ? in[0] : constant_of(in[0]) == neutral ? in[1] : nullptr;
  };
  switch (op.opcode) {
    case Opcode::Add:
    case Opcode::Or:
    case Opcode::Xor: return other_than(0);
    case Opcode::Mul: return other_than(1);
    case Opcode::And: return other_than(word_from_bits(~uint64_t{0}, op.type().element));
    case Opcode::Sub:
    case Opcode::Advance: return constant_of(in[1]) == 0 ? in[0] : nullptr;
    case Opcode::Div: return constant_of(in[1]) == 1 ? in[0] : nullptr;
    case Opcode::Min:
    case Opcode::Max: {
      const Interval a = ranges.of(in[0]), b = ranges.of(in[1]);
      const bool is_min = op.opcode == Opcode::Min;
      return a.high <= b.low ? in[is_min ? 0 : 1] : b.high <= a.low ? in[is_min ? 1 : 0] : nullptr;
    }
    default: return nullptr;
  }
}

// Computes an elementwise operation on uniform tiles once.
Value* fold_uniform(const Op& op, Builder& build) {
  Values scalars;
  std::vector<Word> words;
  for (Value* operand : op.operands) {
    if (scalars.emplace_back(uniform(operand)) == nullptr) return nullptr;
    if (const std::optional<Word> word = constant_of(operand)) words.push_back(*word);
  }
  if (words.size() == scalars.size() && !op.type().pointer) return build.word(evaluate(op, words), op.type());
  if (op.type().is_scalar()) return nullptr;
  return build.broadcast(build.remake(op, scalars, op.type().scalar()), op.type().shape);
}

Value* fold_view(const Op& op, Builder& build) {
  Value* source = op.operands[0];
  if (Value* scalar = uniform(source); scalar != nullptr && scalar != source)
    return build.broadcast(scalar, op.type().shape);
  if (op.opcode == Opcode::Reshape && source->made_by(Opcode::Reshape))
    return build.reshape(source->op->operands[0], op.type().shape);
  if (op.opcode == Opcode::Permute && source->made_by(Opcode::Permute)) {
    Shape order = op.numbers;
    for (int64_t& axis : order) axis = source->op->numbers[axis];
    return build.make(Opcode::Permute, source->op->operands, op.type(), order);
  }
  return nullptr;
}

// Unsigned operations on values that are never negative become signed ones, which the analyses know.
Value* fold_signedness(const Op& op, Builder& build, Ranges& ranges) {
  const std::optional<Opcode> twin = signed_twin(op.opcode);
  if (!twin || std::ranges::any_of(op.operands, [&](Value* operand) { return ranges.of(operand).low < 0; }))
    return nullptr;
  return build.make(*twin, op.operands, op.type());
}

Value* fold(const Op& op, Builder& build, Ranges& ranges) {
  const Type& type = op.type();
  if (type.is_integer() && !constant_of(op.result()))
    if (const Interval range = ranges.of(op.result()); range.low == range.high)
      return build.word(range.low, type);
  if (Value* same = identity(op, ranges)) return same;
  if (is_view(op.opcode) || op.opcode == Opcode::Slice) return fold_view(op, build);
  if (!is_elementwise(op.opcode)) return nullptr;
  if (Value* folded = fold_uniform(op, build)) return folded;
  if (const auto shift = constant_of(op.operands.back());
      op.opcode == Opcode::Shl && shift >= 0 && shift < width_of(type.element) - 1)
    return build.binary(Opcode::Mul, op.operands[0], build.word(Word{1} << *shift, type));
  return fold_signedness(op, build, ranges);
}

bool fold_operations(Kernel& kernel) {
  Ranges ranges(kernel);
  return rewrite(kernel, [&](Op& op, Builder& build) -> Replacement {
    Value* folded = nullptr;
    if (is_pure(op.opcode)) folded = fold(op, build, ranges);
    if (op.opcode == Opcode::Load && constant_of(op.operands[kMask]) == 0) folded = op.operands[kData];
    if (op.opcode == Opcode::Reduce && op.operands[0]->type.shape[op.numbers[0]] == 1) {
      Values results;
      for (Value* operand : op.operands) results.push_back(build.reshape(operand, op.type().shape));
      return results;
    }
    if (op.opcode == Opcode::Store && constant_of(op.operands[kMask]) == 0) return Values{};
    if (op.opcode == Opcode::Assert && constant_of(op.operands[0]) == 1) return Values{};
    return folded != nullptr ? Replacement(Values{folded}) : std::nullopt;
  });
}

// Inlines branches on constants, and bypasses loops for values that they never change.
bool fold_control(Block& block) {
  bool changed = false;
  std::vector<Op*> ops;
  for (Op* op : block.ops) {
    for (Block& region : op->regions) changed |= fold_control(region);
    const std::optional<Word> condition =
        op->opcode == Opcode::If ? constant_of(op->operands[0]) : std::nullopt;
    if (condition) {
      const Block& taken = op->regions[*condition != 0 ? 0 : 1];
      ops.insert(ops.end(), taken.ops.begin(), taken.ops.end() - 1);
      for (size_t slot = 0; slot < op->results.size(); ++slot)
        replace_uses(block, op->results[slot], taken.yielded()[slot]);
      changed = true;
      continue;
    }
    ops.push_back(op);
    for (size_t slot = is_control(op->opcode) ? op->results.size() : 0; slot-- > 0;) {
      const Carried carried{op, slot};
      const Values sources = carried.sources();
      if (sources[0] != sources[1] && (op->opcode == Opcode::If || sources[1] != carried.argument()))
        continue;
      for (const Value* alias : carried.aliases()) replace_uses(block, alias, sources[0]);
      carried.erase();
      changed = true;
    }
  }
  block.ops = std::move(ops);
  return changed;
}

// Scalars cost nothing to keep, and uniform or counting tiles are never kept, so they leave every region that
// they can. None of these operations traps.
void hoist_invariants(Block& block) {
  for (Op* op : std::exchange(block.ops, {})) {
    for (Block& region : op->regions) {
      hoist_invariants(region);
      std::set<const Value*> inner(region.arguments.begin(), region.arguments.end());
      std::erase_if(region.ops, [&](Op* candidate) {
        const bool is_free = candidate->opcode == Opcode::Iota ||
                             (is_pure(candidate->opcode) && candidate->opcode != Opcode::Slice &&
                              uniform(candidate->result()) != nullptr);
        const bool leaves = is_free && std::ranges::none_of(candidate->operands, [&](Value* operand) {
                              return inner.contains(operand);
                            });
        if (leaves)
          block.ops.push_back(candidate);
        else
          inner.insert(candidate->results.begin(), candidate->results.end());
        return leaves;
      });
    }
    block.ops.push_back(op);
  }
}

bool merge_equal_operations(Kernel& kernel) {
  using Key = std::tuple<Opcode, Values, std::vector<int64_t>, std::string, std::string>;
  const Uses uses(kernel);
  std::map<std::pair<const Block*, Key>, Value*> seen;
  return rewrite(kernel, [&](Op& op, Builder&) -> Replacement {
    if (!is_pure(op.opcode)) return std::nullopt;
    const Key key{op.opcode, op.operands, op.numbers, op.text, to_string(op.type())};
    for (const Op* scope = &op; scope != nullptr; scope = uses.parent(scope))
      if (const auto found = seen.find({uses.block(scope), key}); found != seen.end())
        return Values{found->second};
    seen[{uses.block(&op), key}] = op.result();
    return std::nullopt;
  });
}

}  // namespace

void simplify(Kernel& kernel) {
  for (bool changed = true; changed;) {
    changed = fold_operations(kernel);
    changed |= fold_control(kernel.body);
    hoist_invariants(kernel.body);
    changed |= merge_equal_operations(kernel);
    remove_dead_code(kernel);
  }
}

}  // namespace jumar::compiler
