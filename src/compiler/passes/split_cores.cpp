// The cube core loads matrices, multiplies them, keeps running sums in L0C and stores them; it can do nothing
// else. Every other tile belongs to the vector core. Where a tile crosses, this pass adds a Send and a
// Receive at one point of the program. It then copies the kernel, strips each copy of the other core's
// effects, and lets dead-code removal do the rest, so both cores run the same control flow and meet each
// message in the same order.
#include "compiler/analysis/arrays.h"
#include "compiler/analysis/windows.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

// Marks the effects of the cube core.
const std::string kOnCube = "cube";

bool is_zero(Value* value) { return constant_of(value) == 0; }

// `sum += dot(a, b)` becomes `sum = dot(a, b, sum)`, so that the sum can stay in L0C.
void fuse_sums(Kernel& kernel) {
  const Uses uses(kernel);
  std::set<const Op*> fusable;
  walk(kernel.body, [&](const Op& op) {
    if (op.opcode != Opcode::Dot || !is_zero(op.operands[2])) return;
    const std::vector<Use>& users = uses.of(op.result());
    if (users.size() == 1 && uses.block(users[0].op) == uses.block(&op)) fusable.insert(&op);
  });
  rewrite(kernel, [&](Op& op, Builder& build) -> Replacement {
    if (op.opcode != Opcode::Add) return std::nullopt;
    for (const size_t side : {1, 0})
      if (const Op* dot = op.operands[side]->op; fusable.contains(dot))
        return Values{
            build.remake(*dot, {dot->operands[0], dot->operands[1], op.operands[1 - side]}, op.type())};
    return std::nullopt;
  });
  remove_dead_code(kernel);
}

// Finds the sums that live in L0C. One starts from zero, and passes from dot to dot and round loops with no
// other use on the way, since each step overwrites it.
class Accumulators {
 public:
  explicit Accumulators(const Kernel& kernel) : uses_(kernel) {
    walk(kernel.body, [&](Op& op) {
      for (size_t index = 0; index < op.operands.size(); ++index)
        if (Value* sum = is_zero(op.operands[index]) ? step({&op, index}, continued) : nullptr)
          finished.push_back(follow(sum, uses_.block(&op), continued));
    });
  }

  std::set<const Op*> continued;  // dots that add to a sum in L0C, or to zero
  Values finished;                // the last value of each sum

 private:
  // The sum after this use has added to it, or null if that is not what the use does.
  Value* step(const Use& use, std::set<const Op*>& dots) const {
    if (use.op->opcode == Opcode::Dot && use.operand == 2) {
      dots.insert(use.op);
      return use.op->result();
    }
    const std::optional<Carried> carried = uses_.feeds(use);
    if (use.op->opcode != Opcode::For || !carried) return nullptr;
    std::set<const Op*> inner;
    Value* last = follow(carried->argument(), &use.op->regions[0], inner);
    if (inner.empty() || last != carried->next() || uses_.of(last).size() != 1) return nullptr;
    dots.merge(inner);
    return carried->result();
  }

  Value* follow(Value* sum, const Block* block, std::set<const Op*>& dots) const {
    while (uses_.of(sum).size() == 1 && uses_.block(uses_.of(sum)[0].op) == block) {
      Value* next = step(uses_.of(sum)[0], dots);
      if (next == nullptr) break;
      sum = next;
    }
    return sum;
  }

  Uses uses_;
};

// A dot whose addend is not in L0C gives its product to the vector core, which adds.
void add_on_vector_core(Kernel& kernel) {
  const Accumulators sums(kernel);
  rewrite(kernel, [&](Op& op, Builder& build) -> Replacement {
    if (op.opcode != Opcode::Dot || sums.continued.contains(&op)) return std::nullopt;
    Value* product = build.remake(op, {op.operands[0], op.operands[1], build.word(0, op.type())}, op.type());
    return Values{build.binary(Opcode::Add, op.operands[2], product)};
  });
}

// Whether making the value takes more than the scalar unit, or reads memory that may change.
bool needs_vector_core(const Kernel& kernel, const ArraySet& written, const Value* value) {
  const Op* op = value->op;
  if (op == nullptr || is_control(op->opcode)) return !value->type.is_scalar();
  if (op->opcode != Opcode::Load) return !is_pure(op->opcode) || op->opcode == Opcode::Math;
  return !value->type.is_scalar() || may_reach(kernel, op->operands[kPointer], written);
}

class Exchanges {
 public:
  explicit Exchanges(Kernel& kernel) : kernel_(kernel), uses_(kernel), written_(written_arrays(kernel)) {}

  void insert() {
    for (Value* sum : Accumulators(kernel_).finished) {
      if (store_from_cube(sum)) continue;
      Value* received = exchange(sum, true, insertions_.after(sum->op), sum->op->location);
      for (const Use& use : uses_.of(sum)) use.op->operands[use.operand] = received;
    }
    // An operand is sent as soon as it is made, which keeps it out of the loops that only read it.
    walk(kernel_.body, [&](Op& op) {
      for (size_t side = 0; op.opcode == Opcode::Dot && side < 2; ++side) {
        Value*& operand = op.operands[side];
        if (cube_can_load(operand, side)) continue;
        const bool waits = !operand->maker() || operand->made_by(Opcode::Receive);
        operand = exchange(operand, false, waits ? insertions_.before(&op) : insertions_.after(operand->op),
                           op.location);
      }
    });
    insertions_.apply(kernel_.body);
  }

 private:
  Value* exchange(Value* value, bool from_cube, std::vector<Op*>& place, const Location& location) {
    Builder build(kernel_, place, location);
    build.append(Opcode::Send, {value})->text = from_cube ? kOnCube : "";
    Value* received = build.make(Opcode::Receive, {}, value->type, {}, from_cube ? "" : kOnCube);
    received->name = value->name;
    return received;
  }

  // Whether the scalar unit alone can work out the address and the mask.
  bool is_plain(const Op& access) const {
    return std::ranges::none_of(
        computed_from({access.operands[kPointer], access.operands[kMask]}),
        [&](const Value* value) { return needs_vector_core(kernel_, written_, value); });
  }

  bool cube_can_load(Value* value, size_t side) const {
    const bool permuted = value->made_by(Opcode::Permute) != nullptr;
    const Op* load = (permuted ? value->op->operands[0] : value)->made_by(Opcode::Load);
    if (load == nullptr || !is_zero(load->operands[kData]) || !is_plain(*load)) return false;
    const std::optional<Window> window = find_matrix_window(*load);
    if (!window || may_reach(kernel_, load->operands[kPointer], written_)) return false;
    const bool column_major = permuted != (window->rows.axis == 1);
    return side == 1 || !column_major || width_of(value->type.element) == 16;
  }

  // Fixpipe stores a box, and can round to 16 bits on the way.
  bool store_from_cube(Value* sum) {
    const auto only_user = [&](const Value* value) {
      return uses_.of(value).size() == 1 ? uses_.of(value)[0].op : nullptr;
    };
    Op* user = only_user(sum);
    if (user != nullptr && user->opcode == Opcode::Convert && user->type().is_float() && sum->type.is_float())
      user = only_user(user->result());
    if (user == nullptr || user->opcode != Opcode::Store || !is_plain(*user)) return false;
    const std::optional<Window> window = find_matrix_window(*user);
    const ArraySet target = arrays_of(kernel_, user->operands[kPointer]);
    const bool is_shared = any_op(kernel_.body, [&](const Op& other) {
      return &other != user && is_access(other.opcode) &&
             may_reach(kernel_, other.operands[kPointer], target);
    });
    if (!window || window->rows.axis != 0 || is_shared) return false;
    user->text = kOnCube;
    return true;
  }

  Kernel& kernel_;
  Uses uses_;
  ArraySet written_;
  Insertions insertions_;
};

// Sends the cube core each scalar that its loops and branches depend on and that it cannot compute. Such a
// Receive keeps the scalar as its operand, for the vector core to go on using.
class Steering {
 public:
  explicit Steering(Kernel& kernel) : kernel_(kernel), uses_(kernel), written_(written_arrays(kernel)) {}

  void insert() {
    walk(kernel_.body, [&](Op& op) {
      if (op.opcode == Opcode::Dot || op.text == kOnCube) need_path_to(&op);
      if (is_access(op.opcode) && (op.text == kOnCube || feeds_dot(op)))
        need({op.operands[kPointer], op.operands[kMask]});
    });
    insertions_.apply(kernel_.body);
  }

 private:
  bool feeds_dot(const Op& op) const {
    return !op.results.empty() && std::ranges::any_of(uses_.of(op.result()), [&](const Use& use) {
      return use.op->opcode == Opcode::Dot || (use.op->opcode == Opcode::Permute && feeds_dot(*use.op));
    });
  }

  void need_path_to(const Op* op) {
    for (; op != nullptr; op = uses_.parent(op)) need(steering_of(*op));
  }

  void need(const Values& values) {
    for (Value* value : Values(values)) {
      if (value->op == nullptr || !seen_.insert(value).second) continue;
      Op& op = *value->op;
      need_path_to(&op);
      const bool reads_tile = is_pure(op.opcode) && !op.operands.empty() && !op.operands[0]->type.is_scalar();
      if (const std::optional<Carried> carried = carried_by(value))
        need(carried->sources());
      else if (value->type.is_scalar() && (reads_tile || needs_vector_core(kernel_, written_, value)))
        send(value);
      else if (!is_control(op.opcode))
        need(op.operands);
    }
  }

  void send(Value* value) {
    Builder build(kernel_, insertions_.after(value->op), value->op->location);
    build.append(Opcode::Send, {value});
    Value* received = build.make(Opcode::Receive, {value}, value->type, {}, kOnCube);
    replace_uses(kernel_.body, value, received);
    seen_.insert(received);
  }

  Kernel& kernel_;
  Uses uses_;
  ArraySet written_;
  Insertions insertions_;
  std::set<const Value*> seen_;
};

// The other core's effects go. Those with results stay as placeholders, which must turn out to be dead.
std::optional<Kernel> program_of(const Kernel& whole, bool cube) {
  Kernel kernel = whole.clone();
  std::set<const Op*> placeholders;
  rewrite(kernel, [&](Op& op, Builder&) -> Replacement {
    if (op.opcode == Opcode::Receive && !op.operands.empty()) {
      if (!cube) return op.operands;
      op.operands.clear();
    }
    const bool is_message = op.opcode == Opcode::Print || op.opcode == Opcode::Assert;
    if (!has_effect(op.opcode) || (op.text == kOnCube && !is_message) == cube) return std::nullopt;
    if (op.results.empty()) return Values{};
    op.opcode = Opcode::Constant;
    op.operands.clear();
    placeholders.insert(&op);
    return std::nullopt;
  });
  remove_dead_code(kernel);
  const ArraySet written = written_arrays(whole);
  walk(kernel.body, [&](const Op& op) {
    const bool races = cube && op.opcode == Opcode::Load && may_reach(kernel, op.operands[kPointer], written);
    if (races || placeholders.contains(&op)) throw steers_cube_core(op);
  });
  if (kernel.body.ops.empty()) return std::nullopt;
  return kernel;
}

}  // namespace

CompileError steers_cube_core(const Op& op) {
  return {FindingKind::Unsupported, op.location,
          "the cube core needs this value in order to run a `dot`, and only the vector core can compute it"};
}

CorePrograms split_cores(Kernel kernel) {
  if (!any_op(kernel.body, [](const Op& op) { return op.opcode == Opcode::Dot; }))
    return {std::nullopt, std::move(kernel)};
  fuse_sums(kernel);
  add_on_vector_core(kernel);
  Exchanges(kernel).insert();
  Steering(kernel).insert();
  return {program_of(kernel, true), program_of(kernel, false)};
}

}  // namespace jumar::compiler
