// The DMA and the vector unit work along a tile's last axis, and combine whole rows. These rules turn tiles
// so that the work lies that way, and unfold reductions and scans into elementwise steps.
#include <bit>
#include <numeric>

#include "compiler/analysis/ranges.h"
#include "compiler/analysis/windows.h"
#include "compiler/passes/passes.h"

namespace jumar::compiler {
namespace {

// The rows for which it pays to turn a tile, and the lanes that make a burst worth it.
constexpr int64_t kLanesWorthATurn = 8;

bool can_turn(const Value* value) {
  const Type& type = value->type;
  return !type.pointer && !type.is(Element::I8) && !type.is(Element::I64);
}

bool commutes(std::optional<Opcode> combiner) {
  return combiner == Opcode::Add || combiner == Opcode::Mul ||
         (combiner >= Opcode::Max && combiner <= Opcode::Xor);
}

Value* swap_axes(Builder& build, Value* value, int first, int second) {
  Shape order(value->type.rank()), shape = value->type.shape;
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[first], order[second]);
  std::swap(shape[first], shape[second]);
  return build.make(Opcode::Permute, {value}, value->type.with(shape), order);
}

class Vectorizer {
 public:
  Vectorizer(const Kernel& kernel, Op& op, Builder& build) : kernel_(kernel), op_(op), build_(build) {}

  Replacement run() {
    if (op_.opcode == Opcode::Load || op_.opcode == Opcode::Store) return turn_access();
    if (op_.operands.empty() || op_.operands[0]->type.count() < kLanesWorthAStep) return std::nullopt;
    if (op_.opcode == Opcode::Concat) return stack_and_turn();
    if (op_.opcode == Opcode::Gather) return turn_gather();
    if ((op_.opcode != Opcode::Reduce && op_.opcode != Opcode::Scan) || !has_vector_combiner())
      return std::nullopt;
    return op_.opcode == Opcode::Reduce ? reduce() : scan();
  }

 private:
  const Type& input() const { return op_.operands[0]->type; }
  int axis() const { return static_cast<int>(op_.numbers[0]); }
  int64_t length() const { return input().shape[axis()]; }
  int64_t lines() const { return input().count() / length(); }

  // This operation on other operands, with results of the given shape.
  Op* again(const Values& operands, const Shape& shape) {
    std::vector<Type> types;
    for (const Value* result : op_.results) types.push_back(result->type.with(shape));
    Op* copy = build_.append(op_.opcode, operands, types);
    std::tie(copy->numbers, copy->text, copy->regions) = std::tie(op_.numbers, op_.text, op_.regions);
    for (Block& region : copy->regions)
      for (Value* argument : region.arguments) argument->op = copy;
    return copy;
  }

  Values swapped(Values values, int first, int second) {
    for (Value*& value : values) value = swap_axes(build_, value, first, second);
    return values;
  }

  // Does the operation with two axes exchanged, of which the first is the one that it works along.
  Values turned(int first, int second) {
    const Values operands = swapped(op_.operands, first, second);
    Shape shape = operands.back()->type.shape;
    Op* copy = again(operands, shape);
    if (!copy->numbers.empty()) copy->numbers[0] = second;
    return swapped(copy->results, first, second);
  }

  Replacement turn_access() {
    const Value* data = op_.operands[kData];
    if (data->type.count() < kLanesWorthAStep || !can_turn(data) || find_window(op_)) return std::nullopt;
    for (const int axis : data->type.long_axes())
      if (data->type.shape[axis] >= kLanesWorthATurn / 2 && find_window(op_, -1, axis))
        return turned(axis, data->type.column_axis());
    return std::nullopt;
  }

  Replacement turn_gather() {
    if (!can_turn(op_.result()) || op_.type().shape[axis()] < kLanesWorthATurn) return std::nullopt;
    if (!op_.operands[1]->type.is(Element::I32))
      return again({op_.operands[0], build_.convert(op_.operands[1], Element::I32)}, op_.type().shape)
          ->results;
    const int last = op_.type().column_axis();
    return axis() == last ? Replacement() : turned(axis(), last);
  }

  // Lanes that are joined in pairs are put in two halves, and then turned.
  Replacement stack_and_turn() {
    const Shape& shape = op_.type().shape;
    if (axis() + 1 != op_.type().rank() || shape.back() != 2 || !can_turn(op_.result())) return std::nullopt;
    Shape half = input().shape, order(shape.size());
    std::ranges::rotate(half, half.end() - 1);
    Shape both = half;
    both[0] = 2;
    Value* stack = build_.make(Opcode::Concat,
                               {build_.reshape(op_.operands[0], half), build_.reshape(op_.operands[1], half)},
                               input().with(both), {0});
    std::iota(order.begin(), order.end(), 1);
    order.back() = 0;
    return Values{build_.make(Opcode::Permute, {stack}, op_.type(), order)};
  }

  bool has_vector_combiner() const {
    const auto is_vector_work = [](const Op* op) {
      if (op->opcode == Opcode::Yield) return true;
      return is_elementwise(op->opcode) && !divides_integers(*op) && can_turn(op->result());
    };
    return length() > 1 && std::ranges::all_of(op_.operands, can_turn) &&
           std::ranges::all_of(op_.regions[0].ops, is_vector_work);
  }

  // The combiner, on tiles.
  Values combine(Builder& build, const Values& earlier, const Values& later) const {
    const Block& combiner = op_.regions[0];
    const Shape& shape = earlier[0]->type.shape;
    std::map<const Value*, Value*> tiles;
    for (size_t slot = 0; slot < earlier.size(); ++slot) {
      tiles[combiner.arguments[slot]] = earlier[slot];
      tiles[combiner.arguments[earlier.size() + slot]] = later[slot];
    }
    for (const Op* op : combiner.ops) {
      Values operands = op->operands;
      for (Value*& operand : operands)
        operand = tiles.contains(operand) ? tiles[operand] : build.broadcast(operand, shape);
      if (op->opcode == Opcode::Yield) return operands;
      tiles[op->result()] = build.remake(*op, operands, op->type().with(shape));
    }
    return {};
  }

  // Combines the slices of `thickness` positions along an axis into one.
  Values fold(const Values& wholes, int along, int64_t thickness) {
    const auto slices = [&](Builder& build, Value* start) {
      Values parts;
      for (Value* whole : wholes) parts.push_back(build.slice(whole, along, start, thickness));
      return parts;
    };
    return build_.loop(thickness, wholes[0]->type.shape[along], thickness, slices(build_, build_.word(0, {})),
                       [&](Builder& build, Value* start, const Values& so_far) {
                         return combine(build, so_far, slices(build, start));
                       });
  }

  // Cuts each line into `runs` runs of neighbours and combines each run into one lane, which keeps their
  // order.
  Values fold_runs(int64_t runs) {
    Shape shape = input().shape;
    shape[axis()] = runs;
    Values lanes = op_.operands;
    for (Value*& value : lanes) value = build_.reshape(value, {lines() * runs, length() / runs});
    lanes = fold(swapped(lanes, 0, 1), 0, 1);
    for (Value*& value : lanes) value = build_.reshape(value, shape);
    return lanes;
  }

  // Floats hold every integer up to 2^24, so they reduce counts and indices exactly.
  bool is_exact_in_f32(Opcode combiner) const {
    const Interval range = Ranges(kernel_).of(op_.operands[0]);
    const int64_t most = (int64_t{1} << 24) / (combiner == Opcode::Add ? length() : 1);
    return input().is(Element::I32) && -most <= range.low && range.high <= most;
  }

  Replacement reduce() {
    const std::optional<Opcode> simple = simple_combiner(op_);
    const int last = input().column_axis();
    if (has_reduce_instruction(simple)) {
      if (input().is(Element::F32) || (input().is(Element::I32) && axis() != last)) return std::nullopt;
      if (is_exact_in_f32(*simple))
        return Values{build_.convert(combine_in_f32(op_, *simple, build_), Element::I32)};
    }
    if (lines() >= kLanesWorthAStep) {
      const int first = input().long_axes().front();
      Values results = axis() == last
                           ? swapped(fold(swapped(op_.operands, first, last), first, 1), first, last)
                           : fold(op_.operands, axis(), 1);
      for (Value*& result : results) result = build_.reshape(result, op_.type().shape);
      return results;
    }
    // The scalar unit reduces the one slice that is left.
    for (int64_t thickness = kLanesWorthAStep; axis() == last && 4 * thickness <= length(); thickness += 32)
      if (length() % thickness == 0)
        return again(commutes(simple) ? fold(op_.operands, last, thickness) : fold_runs(thickness),
                     op_.type().shape)
            ->results;
    return std::nullopt;
  }

  // After step k, each lane has combined the 2^(k + 1) lanes that end at it.
  Values scan_by_doubling() {
    const bool backwards = op_.numbers[1] != 0;
    const Type row{Element::I32, {length()}};
    Shape upright(input().rank(), 1);
    upright[axis()] = length();
    const auto step = [&](Builder& build, Value* level, const Values& so_far) {
      const auto spread = [&](Value* line) {
        return build.broadcast(build.reshape(line, upright), input().shape);
      };
      Value* distance = build.binary(Opcode::Shl, build.word(backwards ? 1 : -1, {}), level);
      Value* partner = build.offset(build.make(Opcode::Iota, {}, row, {0}), distance);
      Value* clamped = build.binary(backwards ? Opcode::Min : Opcode::Max, partner,
                                    build.word(backwards ? length() - 1 : 0, row));
      Value *exists = spread(build.binary(Opcode::Eq, partner, clamped)), *indices = spread(clamped);
      Values earlier;
      for (Value* value : so_far)
        earlier.push_back(build.make(Opcode::Gather, {value, indices}, value->type, {axis()}));
      Values next = combine(build, earlier, so_far);
      for (size_t slot = 0; slot < next.size(); ++slot)
        next[slot] = build.select(exists, next[slot], so_far[slot]);
      return next;
    };
    return build_.loop(0, std::bit_width(static_cast<uint64_t>(length() - 1)), 1, op_.operands, step);
  }

  Replacement scan() {
    const int last = input().column_axis();
    const bool sums =
        simple_combiner(op_) == Opcode::Add && (input().is(Element::F32) || input().is(Element::I32));
    if (sums && axis() != last) return std::nullopt;  // lowering adds whole rows
    if (sums && lines() >= kLanesWorthATurn) return turned(last, input().long_axes().front());
    return length() >= kLanesWorthAStep ? Replacement(scan_by_doubling()) : std::nullopt;
  }

  const Kernel& kernel_;
  Op& op_;
  Builder& build_;
};

}  // namespace

bool vectorize(Kernel& kernel) {
  const Rule rule = [&](Op& op, Builder& build) { return Vectorizer(kernel, op, build).run(); };
  bool changed = false;
  for (; rewrite(kernel, rule); changed = true) {
    legalize(kernel);
    simplify(kernel);
  }
  return changed;
}

}  // namespace jumar::compiler
