#include "compiler/ir/builder.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/word.h"

namespace jumar::compiler {
namespace {

bool rewrite_block(Kernel& kernel, Block& block, const Rule& rule, std::map<const Value*, Value*>& replaced) {
  bool changed = false;
  const auto forward = [&](Value*& value) {
    while (replaced.contains(value)) value = replaced[value];
  };
  for (Op* op : std::exchange(block.ops, {})) {
    std::ranges::for_each(op->operands, forward);
    for (Block& region : op->regions) changed |= rewrite_block(kernel, region, rule, replaced);
    Builder builder(kernel, block.ops, op->location);
    const Replacement replacement = rule(*op, builder);
    if (!replacement) {
      block.ops.push_back(op);
      continue;
    }
    changed = true;
    for (size_t index = 0; index < op->results.size(); ++index) {
      Value* value = replaced[op->results[index]] = replacement->at(index);
      if (value->name.empty()) value->name = op->results[index]->name;
    }
  }
  return changed;
}

}  // namespace

Op* Builder::append(Opcode opcode, Values operands, const std::vector<Type>& results) {
  return ops_.emplace_back(kernel_.new_op(opcode, std::move(operands), results, location_));
}

Value* Builder::make(Opcode opcode, Values operands, const Type& type, std::vector<int64_t> numbers,
                     std::string text) {
  Op* op = append(opcode, std::move(operands), {type});
  op->numbers = std::move(numbers);
  op->text = std::move(text);
  return op->result();
}

Value* Builder::remake(const Op& op, Values operands, const Type& type) {
  return make(op.opcode, std::move(operands), type, op.numbers, op.text);
}

Value* Builder::word(int64_t word, const Type& type) {
  return broadcast(make(Opcode::Constant, {}, type.scalar(), {word}), type.shape);
}

Value* Builder::number(double number, const Type& type) {
  return word(type.is_float() ? word_of(static_cast<float>(number), type.element) : static_cast<Word>(number),
              type);
}

Value* Builder::binary(Opcode opcode, Value* left, Value* right) {
  return make(opcode, {left, right}, is_comparison(opcode) ? left->type.with(Element::Bool) : left->type);
}

Value* Builder::select(Value* condition, Value* chosen, Value* other) {
  return make(Opcode::Select, {condition, chosen, other}, chosen->type);
}

Value* Builder::convert(Value* value, Element element) {
  if (value->type.is(element)) return value;
  return make(value->type.is(Element::Bool) ? Opcode::ConvertU : Opcode::Convert, {value},
              value->type.with(element));
}

Value* Builder::broadcast(Value* value, const Shape& shape) {
  return value->type.shape == shape ? value : make(Opcode::Broadcast, {value}, value->type.with(shape));
}

Value* Builder::reshape(Value* value, const Shape& shape) {
  return value->type.shape == shape ? value : make(Opcode::Reshape, {value}, value->type.with(shape));
}

Value* Builder::offset(Value* value, Value* amount) {
  return binary(value->type.pointer ? Opcode::Advance : Opcode::Add, value,
                broadcast(amount, value->type.shape));
}

Value* Builder::slice(Value* whole, int axis, Value* start, int64_t extent) {
  Type type = whole->type;
  type.shape[axis] = extent;
  Values operands(1 + type.rank(), word(0, {}));
  operands[0] = whole;
  operands[1 + axis] = start;
  return make(Opcode::Slice, operands, type, Shape(type.rank(), 1));
}

Value* Builder::insert(Value* whole, Value* part, int axis, Value* start) {
  Values operands{whole, part};
  operands.resize(2 + whole->type.rank(), word(0, {}));
  operands[2 + axis] = start;
  return make(Opcode::Insert, operands, whole->type, Shape(whole->type.rank(), 1));
}

void Builder::add_region(Op& op, const std::vector<Type>& arguments,
                         const std::function<Values(Builder&, const Values&)>& body) {
  Block& region = op.regions.emplace_back();
  for (const Type& type : arguments) region.arguments.push_back(kernel_.new_value(type, &op, true));
  Builder inner(kernel_, region.ops, location_);
  inner.append(Opcode::Yield, body(inner, region.arguments));
}

Values Builder::loop(int64_t lower, Value* upper, int64_t stride, const Values& initial, const Step& step) {
  Values operands{word(lower, {}), upper, word(stride, {})};
  std::vector<Type> types;
  for (Value* value : initial) types.push_back(operands.emplace_back(value)->type);
  Op* op = append(Opcode::For, operands, types);
  types.insert(types.begin(), Type{});
  add_region(*op, types, [&](Builder& inner, const Values& arguments) {
    for (Value* argument : arguments) argument->name = argument == arguments[0] ? "step" : "so_far";
    return step(inner, arguments[0], {arguments.begin() + 1, arguments.end()});
  });
  return op->results;
}

Values Builder::loop(int64_t lower, int64_t upper, int64_t stride, const Values& initial, const Step& step) {
  return loop(lower, word(upper, {}), stride, initial, step);
}

Value* Builder::reduce(Opcode combiner, Value* tile, int axis) {
  Type type = tile->type;
  type.shape.erase(type.shape.begin() + axis);
  Value* result = make(Opcode::Reduce, {tile}, type, {axis});
  add_combiner(*result->op, combiner);
  return result;
}

void Builder::add_combiner(Op& op, Opcode combiner) {
  add_region(op, std::vector(2, op.type().scalar()), [&](Builder& inner, const Values& pair) {
    return Values{inner.binary(combiner, pair[0], pair[1])};
  });
}

void Builder::when(Value* condition, const std::function<void(Builder&)>& body) {
  Op& branch = *append(Opcode::If, {condition});
  for (const bool is_taken : {true, false})
    add_region(branch, {}, [&](Builder& inner, const Values&) {
      if (is_taken) body(inner);
      return Values{};
    });
}

bool rewrite(Kernel& kernel, const Rule& rule) {
  std::map<const Value*, Value*> replaced;
  return rewrite_block(kernel, kernel.body, rule, replaced);
}

bool rewrite_values(Kernel& kernel, const std::function<Value*(const Op&, Builder&)>& rule) {
  return rewrite(kernel, [&](Op& op, Builder& build) {
    Value* replacement = rule(op, build);
    return replacement != nullptr ? Replacement(Values{replacement}) : std::nullopt;
  });
}

void erase_ops(Kernel& kernel, const std::function<bool(const Op&)>& unwanted) {
  rewrite(kernel, [&](Op& op, Builder&) { return unwanted(op) ? Replacement(Values{}) : std::nullopt; });
}

void Insertions::apply(Block& block) {
  for (Op* op : std::exchange(block.ops, {})) {
    for (Block& region : op->regions) apply(region);
    for (const std::vector<Op*>& part : {before(op), {op}, after(op)})
      block.ops.insert(block.ops.end(), part.begin(), part.end());
  }
}

void replace_uses(const Block& block, const Value* old_value, Value* new_value) {
  walk(block, [&](Op& op) { std::ranges::replace(op.operands, old_value, new_value); });
}

}  // namespace jumar::compiler
