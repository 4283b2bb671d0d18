// A routine is written as passes over a matrix, and a pass as formulas on Values. That only records steps,
// each of which is a basic instruction; the routine then runs them on tile after tile.
//
//   Pass& pass = program.pass(columns);
//   pass.store(dst, exp(pass.load(src) - pass.statistic(max)));
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "api/vector/request.h"
#include "library/vector/view.h"

namespace jumar::library {

using abi::vector::Comparison;
using abi::vector::Operation;

class Pass;

// The result of a step, or a literal, which takes the type of what it is combined with.
struct Value {
  Value(double number = 0) : literal(number) {}  // NOLINT(google-explicit-constructor)
  Value(Pass& owner, int step) : pass(&owner), index(step) {}

  DataType type() const;

  Pass* pass = nullptr;
  int index = -1;
  double literal = 0;
};

struct Condition {
  Comparison comparison;
  Value a, b;
};

// Which axis a statistic has a value for each index of. A fold removes the other.
enum class Kept : uint8_t { Rows, Columns };

struct Step {
  enum Kind : uint8_t {
    Load,
    Map,
    Choose,       // inputs 0 or 1, by comparing inputs 2 and 3
    ChooseByBit,  // the same, by `view`
    Number,       // each element's column
    Exact,
    Store,
    Fold,
  };
  static constexpr int kNone = -1;

  Kind kind;
  DataType type;
  std::array<int, 4> inputs{kNone, kNone, kNone, kNone};
  View view;
  Operation operation = Operation::Copy;
  Comparison comparison = Comparison::Equal;
  Conversion conversion;
  bool accumulates = false;
  double (*function)(double, double) = nullptr;

  // What plan() decides. A result goes to a slot, or else straight to `view`.
  bool needed = false;
  int slot = kNone, spare = kNone;
};

class Pass {
 public:
  // Stands for the destination, where intermediate results may lie until the last step.
  static constexpr int kDestinationSlot = -2;

  Pass(const api::vector::Request& request, Kept kept_axis, int64_t other_length)
      : chip(request.chip()), kept(kept_axis), length(other_length), request_(request) {}

  // An absent view loads as 0, and ignores a store. A load reads memory only where its value is used.
  Value load_as_is(const View& view);
  Value load(const View& view, DataType type = DataType::Float);  // converted
  View across(const View& line) const { return kept == Kept::Rows ? line.transposed() : line; }
  Value statistic(const View& line) { return load(across(line)); }
  Value column_numbers(DataType type) { return add({Step::Number, type}); }

  Value map(Operation operation, Value a, Value b, Rounding rounding = Rounding::NearestEven);
  Value map(Operation operation, Value a, Rounding rounding = Rounding::NearestEven);
  Value convert(Value value, DataType type, Conversion conversion = {});
  Value choose(const Condition& condition, Value yes, Value no, DataType type);
  Value choose_by_bit(const View& bits, Value yes, Value no);
  // For what dav-3510 computes exactly with a long loop of register operations.
  Value exactly(double (*function)(double, double), Value a, Value b);

  // A change of type saturates as the CTRL register says.
  void store(const View& view, Value value, Rounding rounding = Rounding::NearestEven);
  // Combines the values along the axis that is not kept; and, if it `accumulates`, with what `line` holds.
  void fold(Operation operation, const View& line, Value value, bool accumulates = false);

  // Drops the steps that nothing needs, and gives each result a slot for as long as it is needed.
  void plan(bool may_use_destination);

  const arch::Architecture& chip;
  const Kept kept;
  const int64_t length;  // of the other axis
  std::vector<Step> steps;
  int slots = 0;
  int64_t slot_bits = 32;  // of the widest type in a slot
  View destination;

 private:
  Value add(const Step& step);
  int index_of(Value value, DataType type);
  std::vector<size_t> last_uses();
  void store_directly();
  View sole_destination() const;

  const api::vector::Request& request_;
};

// Passes that share statistics. All of them run on one stretch of the kept axis before any runs on the next.
class Program {
 public:
  Program(const api::vector::Request& request, Kept kept_axis, int64_t kept_length)
      : kept(kept_axis), length(kept_length), request_(request) {}

  // A statistic in the scratch space.
  View hold(DataType type = DataType::Float) {
    held.push_back(type);
    return {.name = "sharedTmpBuffer",
            .form = Form::Vector,
            .type = type,
            .step = bits_of(type),
            .held = static_cast<int>(held.size() - 1)};
  }
  Pass& pass(int64_t other_length) { return passes.emplace_back(request_, kept, other_length); }
  Pass& pass_over_lines() { return passes.emplace_back(request_, Kept::Columns, 1); }

  const Kept kept;
  const int64_t length;
  std::vector<DataType> held;
  std::deque<Pass> passes;

 private:
  const api::vector::Request& request_;
};

Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator*(Value a, Value b);
Value operator/(Value a, Value b);
Value operator&(Value a, Value b);
Value operator|(Value a, Value b);
Value max(Value a, Value b);
Value min(Value a, Value b);
inline Value operator-(Value x) { return x * -1; }
inline Value operator~(Value x) { return x.pass->map(Operation::Not, x); }
inline Value abs(Value x) { return x.pass->map(Operation::Abs, x); }
inline Value exp(Value x) { return x.pass->map(Operation::Exp, x); }
inline Value log(Value x) { return x.pass->map(Operation::Ln, x); }
inline Value sqrt(Value x) { return x.pass->map(Operation::Sqrt, x); }
inline Value rounded(Value x, Rounding rounding = Rounding::NearestEven) {
  return x.pass->map(Operation::RoundToInteger, x, rounding);
}

inline Condition operator<(Value a, Value b) { return {Comparison::Less, a, b}; }
inline Condition operator>(Value a, Value b) { return {Comparison::Greater, a, b}; }
inline Condition operator==(Value a, Value b) { return {Comparison::Equal, a, b}; }
inline Condition operator!=(Value a, Value b) { return {Comparison::NotEqual, a, b}; }
// Between two literals, the result has the type of what was compared.
Value where(const Condition& condition, Value yes, Value no);

}  // namespace jumar::library
