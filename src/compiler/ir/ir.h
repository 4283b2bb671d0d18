// The tile IR: SSA values that are scalars or tiles of fixed shape, with structured control flow.
// docs/tile-ir.md describes each operation and the text form.
#pragma once

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "jumar/abi/types.h"

namespace jumar::compiler {

// A line of the user's Python.
struct Location {
  std::string file;
  int line = 0;

  bool operator==(const Location&) const = default;
};

// A fault in the kernel, or something that this compiler cannot do.
struct CompileError : std::runtime_error {
  CompileError(FindingKind kind, Location location, const std::string& message, std::string fix = {})
      : std::runtime_error(message), kind(kind), location(std::move(location)), fix(std::move(fix)) {}

  FindingKind kind;
  Location location;
  std::string fix;
};

// Integers have no sign of their own; an operation that cares has an unsigned twin.
enum class Element : uint8_t { Bool, I8, I16, I32, I64, F16, BF16, F32 };
inline constexpr size_t kElementCount = 8;

std::string_view name_of(Element element);
int width_of(Element element);  // in bits
inline int bytes_of(Element element) { return (width_of(element) + 7) / 8; }

using Shape = std::vector<int64_t>;

struct Type {
  Element element = Element::I32;
  Shape shape;           // empty for a scalar
  bool pointer = false;  // to `element`, in global memory

  bool is_scalar() const { return shape.empty(); }
  bool is_float() const { return !pointer && element >= Element::F16; }
  bool is_integer() const { return !pointer && element < Element::F16; }
  bool is(Element wanted) const { return !pointer && element == wanted; }
  int rank() const { return static_cast<int>(shape.size()); }
  int64_t count() const;
  // The axes that are longer than 1. Only they affect layout.
  std::vector<int> long_axes() const;
  // The last of those, along which rows run; -1 if there is one lane.
  int column_axis() const;
  Type with(Element other) const { return {other, shape}; }
  Type with(Shape other) const { return {element, std::move(other), pointer}; }
  Type scalar() const { return with(Shape{}); }
  bool operator==(const Type&) const = default;
};

std::string to_string(const Type& type);

// clang-format off
enum class Opcode : uint8_t {
  Constant, ProgramId, NumPrograms, Iota,
  Broadcast, Reshape, Permute, Slice, Insert, Concat, Gather,
  // Elementwise, from Add to Math.
  Add, Sub, Mul, Div, DivU, Rem, RemU, Max, MaxU, MaxNum, Min, MinU, MinNum,
  And, Or, Xor, Shl, Shr, ShrU, MulHighU,
  Eq, Ne, Lt, Le, LtU, LeU,
  Abs, Select, Convert, ConvertU, Bitcast, Advance, Math,
  Reduce, Scan, Dot, Load, For, While, If, Yield,
  // The buffer level, from Alloc to Pragma.
  Alloc, Region, Core, Read,
  // With effects, from Write on.
  Write, Copy, Gemm, Vector, Sync, Mode, Pragma,
  Store, Atomic, Print, Assert, Barrier, Send, Receive,
};
// clang-format on

std::string_view name_of(Opcode opcode);
std::optional<Opcode> opcode_named(std::string_view name);
// Of an operation that reads integers as unsigned.
std::optional<Opcode> signed_twin(Opcode opcode);
constexpr bool is_elementwise(Opcode opcode) { return opcode >= Opcode::Add && opcode <= Opcode::Math; }
constexpr bool is_arithmetic(Opcode opcode) { return opcode >= Opcode::Add && opcode <= Opcode::MulHighU; }
constexpr bool is_comparison(Opcode opcode) { return opcode >= Opcode::Eq && opcode <= Opcode::LeU; }
constexpr bool skips_nan(Opcode opcode) { return opcode == Opcode::MaxNum || opcode == Opcode::MinNum; }
constexpr bool is_control(Opcode opcode) { return opcode >= Opcode::For && opcode <= Opcode::If; }
constexpr bool has_effect(Opcode opcode) { return opcode >= Opcode::Write; }
constexpr bool is_buffer_level(Opcode opcode) { return opcode >= Opcode::Alloc && opcode <= Opcode::Pragma; }
// One result that depends on the operands alone, and no regions.
constexpr bool is_pure(Opcode opcode) { return opcode <= Opcode::Math; }
constexpr bool is_view(Opcode opcode) { return opcode >= Opcode::Broadcast && opcode <= Opcode::Permute; }
constexpr bool is_write(Opcode opcode) { return opcode == Opcode::Store || opcode == Opcode::Atomic; }
constexpr bool is_access(Opcode opcode) { return opcode == Opcode::Load || is_write(opcode); }

// Operands of Load, Store and Atomic. A load's kData is the value of its masked-off lanes.
enum AccessOperand { kPointer, kMask, kData, kExpected };
// Operands of For.
enum LoopOperand { kLower, kUpper, kStep, kFirstInitial };

struct Op;

struct Value {
  Type type;
  std::string name;  // a hint for people; need not be unique
  Op* op = nullptr;  // that makes it, or whose region it is an argument of; null for a parameter
  bool is_argument = false;

  // The operation that makes this value, if it has this opcode.
  Op* made_by(Opcode opcode) const;
  Op* maker() const { return is_argument ? nullptr : op; }
};
using Values = std::vector<Value*>;

// The last operation of every region is a Yield.
struct Block {
  Values arguments;
  std::vector<Op*> ops;

  Values& yielded() const;
};

struct Op {
  Opcode opcode;
  Values operands;
  Values results;
  std::vector<int64_t> numbers;  // a constant's word, an axis, a permutation or steps
  std::string text;              // a function's name, an atomic's kind or a message
  std::vector<Block> regions;
  Location location;

  Value* result() const { return results.front(); }
  const Type& type() const { return results.front()->type; }
};

// What the launch that caused this compilation passed. Code may rely on it only if the launcher checks it.
struct Parameter {
  Value* value = nullptr;
  int array = 0;                 // pointers with different numbers never reach the same bytes
  std::optional<int64_t> given;  // an integer's value, if the kernel may be specialised on it
  bool fixed = false;            // the code relies on `given`
};

class Kernel {
 public:
  Kernel() = default;
  Kernel(Kernel&&) = default;
  Kernel& operator=(Kernel&&) = default;
  Kernel clone() const;

  Value* new_value(Type type, Op* op, bool is_argument, std::string name = {});
  Op* new_op(Opcode opcode, Values operands, const std::vector<Type>& results, Location location);
  // Copies `op` and its regions. `copies` maps operands, and gains the values that the copy defines.
  Op* copy_op(const Op& op, std::map<const Value*, Value*>& copies);

  std::string name;
  Location location;
  std::vector<Parameter> parameters;
  std::optional<std::array<int64_t, 3>> grid;
  bool grid_fixed = false;
  Block body;  // has no Yield

 private:
  std::deque<Value> values_;
  std::deque<Op> ops_;
};

// Visits each operation before those in its regions.
void walk(const Block& block, const std::function<void(Op&)>& visit);
bool any_op(const Block& block, const std::function<bool(const Op&)>& wanted);

// The bounds and the step of a For, or the condition of a While or an If; nothing for other operations.
Values steering_of(const Op& op);

// One of the values that For, While or If passes along.
struct Carried {
  Op* op;
  size_t slot;

  Value*& initial() const;  // loops only
  Value*& next() const;     // loops only
  Value* argument() const;  // of the loop's body
  Value* result() const { return op->results[slot]; }
  Values sources() const;  // everything that flows in
  Values aliases() const;  // the region arguments and the result
  void erase() const;
};
std::optional<Carried> carried_by(const Value* value);
// Adds a slot whose yields are still null.
Carried add_carried(Kernel& kernel, Op& op, const Type& type, Value* initial);

struct Use {
  Op* op;
  size_t operand;
};

// Who uses what, and where each operation stands. Any edit makes it stale.
class Uses {
 public:
  explicit Uses(const Kernel& kernel);

  const std::vector<Use>& of(const Value* value) const;
  // The operation whose region holds `op`; null at the top.
  Op* parent(const Op* op) const { return places_.at(op).parent; }
  const Block* block(const Op* op) const { return places_.at(op).block; }
  bool is_inside(const Value* value, const Op* outer) const;
  // The slot that this use feeds, if it is an initial or a yielded value.
  std::optional<Carried> feeds(const Use& use) const;

 private:
  struct Place {
    Op* parent;
    const Block* block;
  };
  void record(const Block& block, Op* parent);

  std::map<const Value*, std::vector<Use>> uses_;
  std::map<const Op*, Place> places_;
};

// The scalar that every lane of `value` holds, if that is evident.
Value* uniform(Value* value);
// The word that every lane holds, if it is a constant.
std::optional<int64_t> constant_of(Value* value);
// The opcode of a Reduce's or Scan's combiner, if it is one operation on the two arguments.
std::optional<Opcode> simple_combiner(const Op& op);
// No vector instruction does these.
bool divides_integers(const Op& op);

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
// As a string literal of C++ and of the IR.
std::string quoted(std::string_view text);
constexpr int64_t round_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }

}  // namespace jumar::compiler
