#include "compiler/ir/ir.h"

#include <algorithm>

namespace jumar::compiler {
namespace {

// clang-format off
constexpr auto kOpcodeNames = std::to_array<std::string_view>({
    "constant", "program_id", "num_programs", "iota",
    "broadcast", "reshape", "permute", "slice", "insert", "concat", "gather",
    "add", "sub", "mul", "div", "divu", "rem", "remu", "max", "maxu", "maxnum", "min", "minu", "minnum",
    "and", "or", "xor", "shl", "shr", "shru", "mulhiu",
    "eq", "ne", "lt", "le", "ltu", "leu",
    "abs", "select", "convert", "convertu", "bitcast", "advance", "math",
    "reduce", "scan", "dot", "load", "for", "while", "if", "yield",
    "alloc", "region", "core", "read", "write", "copy", "gemm", "vector", "sync", "mode", "pragma",
    "store", "atomic", "print", "assert", "barrier", "send", "receive"});
// clang-format on
static_assert(kOpcodeNames.size() == static_cast<size_t>(Opcode::Receive) + 1);

// A For has bounds before its initial values, and its counter before its carried arguments.
size_t leading_operands(const Op& op) { return op.opcode == Opcode::For ? kFirstInitial : 0; }
size_t leading_arguments(const Op& op) { return op.opcode == Opcode::For ? 1 : 0; }
// A While's first region yields only its condition.
size_t first_carrying_region(const Op& op) { return op.opcode == Opcode::While ? 1 : 0; }

}  // namespace

std::string_view name_of(Element element) {
  constexpr std::array<std::string_view, kElementCount> kNames = {"i1",  "i8",  "i16",  "i32",
                                                                  "i64", "f16", "bf16", "f32"};
  return kNames[static_cast<size_t>(element)];
}

int width_of(Element element) {
  constexpr std::array<int, kElementCount> kWidths = {1, 8, 16, 32, 64, 16, 16, 32};
  return kWidths[static_cast<size_t>(element)];
}

int64_t Type::count() const {
  int64_t product = 1;
  for (const int64_t extent : shape) product *= extent;
  return product;
}

std::vector<int> Type::long_axes() const {
  std::vector<int> axes;
  for (int axis = 0; axis < rank(); ++axis)
    if (shape[axis] > 1) axes.push_back(axis);
  return axes;
}

int Type::column_axis() const { return count() == 1 ? -1 : long_axes().back(); }

std::string to_string(const Type& type) {
  std::string text = fmt::format("{}{}", type.pointer ? "*" : "", name_of(type.element));
  if (type.is_scalar()) return text;
  std::vector<std::string> extents(type.shape.size());
  std::ranges::transform(type.shape, extents.begin(), [](int64_t extent) { return std::to_string(extent); });
  return fmt::format("{}[{}]", text, join(extents));
}

std::string_view name_of(Opcode opcode) { return kOpcodeNames[static_cast<size_t>(opcode)]; }

std::optional<Opcode> opcode_named(std::string_view name) {
  const auto* found = std::ranges::find(kOpcodeNames, name);
  if (found == kOpcodeNames.end()) return std::nullopt;
  return static_cast<Opcode>(found - kOpcodeNames.begin());
}

std::optional<Opcode> signed_twin(Opcode opcode) {
  switch (opcode) {
    case Opcode::DivU: return Opcode::Div;
    case Opcode::RemU: return Opcode::Rem;
    case Opcode::MaxU: return Opcode::Max;
    case Opcode::MinU: return Opcode::Min;
    case Opcode::ShrU: return Opcode::Shr;
    case Opcode::LtU: return Opcode::Lt;
    case Opcode::LeU: return Opcode::Le;
    default: return std::nullopt;
  }
}

Op* Value::made_by(Opcode opcode) const { return maker() && op->opcode == opcode ? op : nullptr; }

Values& Block::yielded() const { return ops.back()->operands; }

Value* Kernel::new_value(Type type, Op* op, bool is_argument, std::string name) {
  return &values_.emplace_back(Value{std::move(type), std::move(name), op, is_argument});
}

Op* Kernel::new_op(Opcode opcode, Values operands, const std::vector<Type>& results, Location location) {
  Op& op = ops_.emplace_back(
      Op{.opcode = opcode, .operands = std::move(operands), .location = std::move(location)});
  for (const Type& type : results) op.results.push_back(new_value(type, &op, false));
  return &op;
}

Op* Kernel::copy_op(const Op& op, std::map<const Value*, Value*>& copies) {
  Op* copy = &ops_.emplace_back(op);
  const auto define = [&](Value*& value) {
    const Value* original = value;
    value = copies[original] = new_value(original->type, copy, original->is_argument, original->name);
  };
  for (Value*& operand : copy->operands)
    if (copies.contains(operand)) operand = copies[operand];
  for (Block& region : copy->regions) {
    std::ranges::for_each(region.arguments, define);
    for (Op*& inner : region.ops) inner = copy_op(*inner, copies);
  }
  std::ranges::for_each(copy->results, define);
  return copy;
}

Kernel Kernel::clone() const {
  Kernel copy;
  copy.name = name;
  copy.location = location;
  copy.parameters = parameters;
  copy.grid = grid;
  copy.grid_fixed = grid_fixed;
  std::map<const Value*, Value*> copies;
  for (Parameter& parameter : copy.parameters) {
    const Value* original = parameter.value;
    parameter.value = copies[original] = copy.new_value(original->type, nullptr, true, original->name);
  }
  for (const Op* op : body.ops) copy.body.ops.push_back(copy.copy_op(*op, copies));
  return copy;
}

void walk(const Block& block, const std::function<void(Op&)>& visit) {
  for (Op* op : block.ops) {
    visit(*op);
    for (const Block& region : op->regions) walk(region, visit);
  }
}

bool any_op(const Block& block, const std::function<bool(const Op&)>& wanted) {
  bool found = false;
  walk(block, [&](const Op& op) { found = found || wanted(op); });
  return found;
}

Values steering_of(const Op& op) {
  if (op.opcode == Opcode::For) return {op.operands.begin(), op.operands.begin() + kFirstInitial};
  if (op.opcode == Opcode::While) return op.regions[0].yielded();
  return op.opcode == Opcode::If ? op.operands : Values{};
}

Value*& Carried::initial() const { return op->operands[leading_operands(*op) + slot]; }
Value*& Carried::next() const { return op->regions.back().yielded()[slot]; }
Value* Carried::argument() const { return op->regions.back().arguments[leading_arguments(*op) + slot]; }

Values Carried::sources() const {
  return {op->opcode == Opcode::If ? op->regions[0].yielded()[slot] : initial(), next()};
}

Values Carried::aliases() const {
  Values values{result()};
  if (op->opcode != Opcode::If)
    for (const Block& region : op->regions) values.push_back(region.arguments[leading_arguments(*op) + slot]);
  return values;
}

void Carried::erase() const {
  const auto drop = [&](Values& values, size_t leading) { values.erase(values.begin() + leading + slot); };
  for (size_t region = first_carrying_region(*op); region < op->regions.size(); ++region)
    drop(op->regions[region].yielded(), 0);
  drop(op->results, 0);
  if (op->opcode == Opcode::If) return;
  drop(op->operands, leading_operands(*op));
  for (Block& region : op->regions) drop(region.arguments, leading_arguments(*op));
}

std::optional<Carried> carried_by(const Value* value) {
  if (value->op == nullptr || !is_control(value->op->opcode)) return std::nullopt;
  for (size_t slot = 0; slot < value->op->results.size(); ++slot)
    if (std::ranges::count(Carried{value->op, slot}.aliases(), value) > 0) return Carried{value->op, slot};
  return std::nullopt;
}

Carried add_carried(Kernel& kernel, Op& op, const Type& type, Value* initial) {
  for (size_t region = first_carrying_region(op); region < op.regions.size(); ++region)
    op.regions[region].yielded().push_back(nullptr);
  op.results.push_back(kernel.new_value(type, &op, false));
  if (op.opcode != Opcode::If) {
    op.operands.push_back(initial);
    for (Block& region : op.regions) region.arguments.push_back(kernel.new_value(type, &op, true));
  }
  return {&op, op.results.size() - 1};
}

Uses::Uses(const Kernel& kernel) { record(kernel.body, nullptr); }

void Uses::record(const Block& block, Op* parent) {
  for (Op* op : block.ops) {
    places_[op] = {parent, &block};
    for (size_t index = 0; index < op->operands.size(); ++index)
      uses_[op->operands[index]].push_back({op, index});
    for (const Block& region : op->regions) record(region, op);
  }
}

const std::vector<Use>& Uses::of(const Value* value) const {
  static const std::vector<Use> none;
  const auto found = uses_.find(value);
  return found == uses_.end() ? none : found->second;
}

bool Uses::is_inside(const Value* value, const Op* outer) const {
  const Op* holder = value->maker() ? parent(value->op) : value->op;
  while (holder != nullptr && holder != outer) holder = parent(holder);
  return holder != nullptr;
}

std::optional<Carried> Uses::feeds(const Use& use) const {
  if (use.op->opcode == Opcode::Yield) {
    Op* owner = parent(use.op);
    const bool is_condition = owner->opcode == Opcode::While && block(use.op) == &owner->regions.front();
    if (is_control(owner->opcode) && !is_condition) return Carried{owner, use.operand};
  } else if (use.op->opcode == Opcode::For || use.op->opcode == Opcode::While) {
    if (use.operand >= leading_operands(*use.op))
      return Carried{use.op, use.operand - leading_operands(*use.op)};
  }
  return std::nullopt;
}

Value* uniform(Value* value) {
  while (!value->type.is_scalar()) {
    if (!value->maker() || !is_view(value->op->opcode)) return nullptr;
    value = value->op->operands[0];
  }
  return value;
}

std::optional<int64_t> constant_of(Value* value) {
  const Value* scalar = uniform(value);
  if (scalar == nullptr || !scalar->made_by(Opcode::Constant)) return std::nullopt;
  return scalar->op->numbers[0];
}

std::optional<Opcode> simple_combiner(const Op& op) {
  const Block& region = op.regions[0];
  if (op.operands.size() != 1 || region.ops.size() != 2) return std::nullopt;
  const Op& only = *region.ops[0];
  if (!is_arithmetic(only.opcode) || region.yielded()[0] != only.result()) return std::nullopt;
  if (!std::ranges::is_permutation(only.operands, region.arguments)) return std::nullopt;
  return only.opcode;
}

bool divides_integers(const Op& op) {
  return op.opcode >= Opcode::Div && op.opcode <= Opcode::RemU && op.type().is_integer();
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (size_t index = 0; index < parts.size(); ++index)
    text.append(index > 0 ? separator : "").append(parts[index]);
  return text;
}

std::string quoted(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < ' ' || letter == '"' || letter == '\\')
      literal += fmt::format("\\{:03o}", code);
    else
      literal += letter;
  }
  return literal + '"';
}

}  // namespace jumar::compiler
