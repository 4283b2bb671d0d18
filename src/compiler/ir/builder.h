// Makes operations, and rewrites kernels one operation at a time.
#pragma once

#include "compiler/ir/ir.h"

namespace jumar::compiler {

// Appends operations to a list.
class Builder {
 public:
  Builder(Kernel& kernel, std::vector<Op*>& ops, Location location)
      : kernel_(kernel), ops_(ops), location_(std::move(location)) {}

  Op* append(Opcode opcode, Values operands, const std::vector<Type>& results = {});
  Value* make(Opcode opcode, Values operands, const Type& type, std::vector<int64_t> numbers = {},
              std::string text = {});
  // Like `op`, on other operands and with another result type.
  Value* remake(const Op& op, Values operands, const Type& type);

  // These give a tile if `type` is one.
  Value* word(int64_t word, const Type& type);
  Value* number(double number, const Type& type);

  Value* binary(Opcode opcode, Value* left, Value* right);
  Value* select(Value* condition, Value* chosen, Value* other);
  Value* convert(Value* value, Element element);
  Value* broadcast(Value* value, const Shape& shape);
  Value* reshape(Value* value, const Shape& shape);
  // `value` + `amount`, for an integer or a pointer. A scalar amount is spread over the tile.
  Value* offset(Value* value, Value* amount);
  // The `extent` positions from `start` on along one axis, and all of the others.
  Value* slice(Value* whole, int axis, Value* start, int64_t extent);
  // The inverse: `whole` with `part` in that place.
  Value* insert(Value* whole, Value* part, int axis, Value* start);

  // Gives `op` a further region, which yields what `body` returns.
  void add_region(Op& op, const std::vector<Type>& arguments,
                  const std::function<Values(Builder&, const Values& arguments)>& body);
  // A For that passes `initial` along. Returns its results.
  using Step = std::function<Values(Builder&, Value* counter, const Values& so_far)>;
  Values loop(int64_t lower, Value* upper, int64_t stride, const Values& initial, const Step& step);
  Values loop(int64_t lower, int64_t upper, int64_t stride, const Values& initial, const Step& step);
  // A Reduce of one tile with one operation.
  Value* reduce(Opcode combiner, Value* tile, int axis);
  // Gives a Reduce or a Scan of one tile its region.
  void add_combiner(Op& op, Opcode combiner);
  // An If with no results, and nothing in its second region.
  void when(Value* condition, const std::function<void(Builder&)>& body);

 private:
  Kernel& kernel_;
  std::vector<Op*>& ops_;
  Location location_;
};

// Returns the values that replace the results of an operation, which is then dropped, or nothing to keep it.
// Whatever it builds comes before the operation.
using Replacement = std::optional<Values>;
using Rule = std::function<Replacement(Op&, Builder&)>;

// Applies `rule` once to each operation, after those in its regions. Returns whether any was replaced.
bool rewrite(Kernel& kernel, const Rule& rule);
// The same for a rule that replaces one result, or returns null.
bool rewrite_values(Kernel& kernel, const std::function<Value*(const Op&, Builder&)>& rule);
// Drops the operations, none of which has a result, that `unwanted` picks.
void erase_ops(Kernel& kernel, const std::function<bool(const Op&)>& unwanted);

// New operations that wait to be put beside existing ones, for passes that do not work in program order.
class Insertions {
 public:
  std::vector<Op*>& before(const Op* op) { return before_[op]; }
  std::vector<Op*>& after(const Op* op) { return after_[op]; }
  void apply(Block& block);

 private:
  std::map<const Op*, std::vector<Op*>> before_, after_;
};

void replace_uses(const Block& block, const Value* old_value, Value* new_value);

}  // namespace jumar::compiler
