#include "library/vector/pass.h"

#include <algorithm>

#include "numeric/convert.h"

namespace jumar::library {
namespace {

bool is_literal(Value value, double number) { return !value.pass && value.literal == number; }

Value binary(Operation operation, Value a, Value b) { return (a.pass ? a : b).pass->map(operation, a, b); }

// The others take a scalar only on dav-3510.
bool takes_scalar(Operation operation) {
  using enum Operation;
  return operation == Add || operation == Mul || operation == Max || operation == Min;
}

bool is_sink(const Step& step) { return step.kind == Step::Store || step.kind == Step::Fold; }

// A statistic is spread over blocks, and strided elements are packed, before anything computes on them.
bool needs_slot(const Step& step) {
  if (step.kind == Step::Load) return step.view.is_vector() && !step.view.is_dense();
  return step.kind == Step::ChooseByBit || step.kind == Step::Fold || !step.view;
}

bool is_spread(const Step& step) { return step.kind == Step::Load && step.view.step == 0; }

// Hands out the lowest free slot.
class Slots {
 public:
  explicit Slots(const View& destination) : destination_(destination), destination_free_(destination) {}

  int take(const Step& step) {
    const bool fits = step.type == destination_.type && !is_spread(step);
    return fits && std::exchange(destination_free_, false) ? Pass::kDestinationSlot : take();
  }
  int take() {
    const auto slot = static_cast<size_t>(std::ranges::find(taken_, false) - taken_.begin());
    taken_.resize(std::max(taken_.size(), slot + 1));
    taken_[slot] = true;
    return static_cast<int>(slot);
  }
  void give_back(int slot) {
    if (slot == Pass::kDestinationSlot) destination_free_ = true;
    if (slot >= 0) taken_[slot] = false;
  }
  int most() const { return static_cast<int>(taken_.size()); }

 private:
  const View& destination_;
  bool destination_free_;
  std::vector<bool> taken_;
};

}  // namespace

DataType Value::type() const { return pass ? pass->steps[index].type : DataType::Float; }

Value operator+(Value a, Value b) {
  return is_literal(b, 0) ? a : is_literal(a, 0) ? b : binary(Operation::Add, a, b);
}
Value operator-(Value a, Value b) { return b.pass ? binary(Operation::Sub, a, b) : a + -b.literal; }
Value operator*(Value a, Value b) {
  return is_literal(b, 1) ? a : is_literal(a, 1) ? b : binary(Operation::Mul, a, b);
}
Value operator/(Value a, Value b) { return binary(Operation::Div, a, b); }
Value operator&(Value a, Value b) { return binary(Operation::And, a, b); }
Value operator|(Value a, Value b) { return binary(Operation::Or, a, b); }
Value max(Value a, Value b) { return binary(Operation::Max, a, b); }
Value min(Value a, Value b) { return binary(Operation::Min, a, b); }

Value where(const Condition& condition, Value yes, Value no) {
  return condition.a.pass->choose(condition, yes, no, (yes.pass ? yes : no.pass ? no : condition.a).type());
}

Value Pass::add(const Step& step) {
  steps.push_back(step);
  return {*this, static_cast<int>(steps.size() - 1)};
}

int Pass::index_of(Value value, DataType type) {
  return (value.pass ? value : load_as_is(View::of_scalar(type, numeric::encode(type, value.literal)))).index;
}

Value Pass::load_as_is(const View& view) {
  return view ? add({.kind = Step::Load, .type = view.type, .view = view}) : Value();
}

Value Pass::load(const View& view, DataType type) {
  if (view.form != Form::Scalar) return convert(load_as_is(view), type);
  return load_as_is(View::of_scalar(type, numeric::convert(type, view.type, view.scalar)));
}

Value Pass::map(Operation operation, Value a, Rounding rounding) {
  return add({.kind = Step::Map,
              .type = a.type(),
              .inputs = {a.index, Step::kNone, Step::kNone, Step::kNone},
              .operation = operation,
              .conversion = {rounding}});
}

Value Pass::map(Operation operation, Value a, Value b, Rounding rounding) {
  const DataType type = (a.pass ? a : b).type();
  std::array<Value, 2> sources{Value(*this, index_of(a, type)), Value(*this, index_of(b, type))};
  const auto is_scalar = [&](Value value) { return steps[value.index].view.form == Form::Scalar; };
  if (takes_scalar(operation) && is_scalar(sources[0])) std::swap(sources[0], sources[1]);
  if (!chip.has("flexible_scalar")) {
    if (is_scalar(sources[0])) sources[0] = map(Operation::Copy, sources[0]);
    if (is_scalar(sources[1]) && !takes_scalar(operation) && operation != Operation::ShiftRight)
      sources[1] = map(Operation::Copy, sources[1]);
  }
  const Value result = map(operation, sources[0], rounding);
  steps.back().inputs[1] = sources[1].index;
  return result;
}

// Between floats and bytes the chips go through half. Rounding to odd on the way changes no result.
Value Pass::convert(Value value, DataType type, Conversion conversion) {
  const DataType from = value.type();
  if (!value.pass || from == type) return value;
  const auto has = [&](DataType to, DataType source) {
    return chip.operation("vector.Cast").gives(to, source);
  };
  if (!has(type, from) && std::min(bits_of(type), bits_of(from)) <= 8 && has(DataType::Half, from) &&
      has(type, DataType::Half))
    value = convert(value, DataType::Half, {Rounding::Odd});
  const Value result = map(Operation::Convert, value);
  steps.back().type = type;
  steps.back().conversion = conversion;
  return result;
}

Value Pass::choose(const Condition& condition, Value yes, Value no, DataType type) {
  return add({.kind = Step::Choose,
              .type = type,
              .inputs = {index_of(yes, type), index_of(no, type), condition.a.index,
                         index_of(condition.b, condition.a.type())},
              .comparison = condition.comparison});
}

Value Pass::choose_by_bit(const View& bits, Value yes, Value no) {
  return add(
      {Step::ChooseByBit, yes.type(), {yes.index, index_of(no, yes.type()), Step::kNone, Step::kNone}, bits});
}

Value Pass::exactly(double (*function)(double, double), Value a, Value b) {
  return add({.kind = Step::Exact,
              .type = DataType::Float,
              .inputs = {a.index, b.index, Step::kNone, Step::kNone},
              .function = function});
}

void Pass::store(const View& view, Value value, Rounding rounding) {
  if (!view) return;
  value = convert(value, view.type, request_.conversion(view.type, true, rounding));
  int index = index_of(value, view.type);
  if (!view.is_dense() && steps[index].view.form == Form::Scalar)
    index = map(Operation::Copy, {*this, index}).index;
  add({Step::Store, view.type, {index, Step::kNone, Step::kNone, Step::kNone}, view});
}

void Pass::fold(Operation operation, const View& line, Value value, bool accumulates) {
  add({.kind = Step::Fold,
       .type = line.type,
       .inputs = {value.index, Step::kNone, Step::kNone, Step::kNone},
       .view = line,
       .operation = operation,
       .accumulates = accumulates});
}

std::vector<size_t> Pass::last_uses() {
  std::vector<size_t> last(steps.size());
  for (size_t index = steps.size(); index-- > 0;) {
    steps[index].needed = is_sink(steps[index]) || last[index] != 0;
    for (const int input : steps[index].inputs)
      if (steps[index].needed && input != Step::kNone) last[input] = std::max(last[input], index);
  }
  return last;
}

// A result that is stored next is computed where it belongs.
void Pass::store_directly() {
  for (size_t index = 1; index < steps.size(); ++index) {
    Step &store = steps[index], &before = steps[index - 1];
    if (store.kind != Step::Store || !store.view.is_dense() || store.inputs[0] + 1U != index || before.view)
      continue;
    before.view = store.view;
    store.needed = false;
  }
}

View Pass::sole_destination() const {
  const Step& last = steps.back();
  const bool alone = last.kind == Step::Store && std::ranges::count_if(steps, is_sink) == 1;
  const bool is_read = std::ranges::any_of(steps, [&](const Step& step) {
    return step.kind == Step::Load && step.view.place.address == last.view.place.address;
  });
  return alone && !is_read && last.view.is_dense() && last.view.held < 0 ? last.view : View{};
}

void Pass::plan(bool may_use_destination) {
  const std::vector<size_t> last = last_uses();
  if (may_use_destination && !steps.empty()) destination = sole_destination();
  store_directly();
  Slots free(destination);
  for (size_t index = 0; index < steps.size(); ++index) {
    Step& step = steps[index];
    if (!step.needed) continue;
    // A result may replace an operand that has the same layout.
    const auto release = [&](bool same_layout) {
      for (const int input : step.inputs)
        if (input != Step::kNone && last[input] == index &&
            same_layout == (bits_of(steps[input].type) == bits_of(step.type) && !is_spread(steps[input])))
          free.give_back(steps[input].slot);
    };
    if (step.kind == Step::Choose || step.kind == Step::Fold) step.spare = free.take();
    release(true);
    if (needs_slot(step)) {
      step.slot = free.take(step);
      slot_bits = std::max<int64_t>(slot_bits, bits_of(step.type));
    }
    release(false);
    free.give_back(step.spare);
    if (step.kind == Step::Fold) free.give_back(step.slot);
  }
  slots = free.most();
}

}  // namespace jumar::library
