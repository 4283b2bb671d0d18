#include <algorithm>
#include <numeric>
#include <set>

#include "compiler/buffers/regions.h"
#include "compiler/ir/text.h"
#include "compiler/ir/word.h"

namespace jumar::compiler {
namespace {

using Types = std::vector<Type>;
const Type kCondition{Element::Bool};

Types types_of(const Values& values) {
  Types types;
  for (const Value* value : values) types.push_back(value->type);
  return types;
}

Types concatenated(Types first, const Types& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Checks one operation's signature.
class Signature {
 public:
  explicit Signature(const Op& op) : op_(op), in_(types_of(op.operands)), out_(types_of(op.results)) {}

  void check() const {
    const Opcode opcode = op_.opcode;
    const bool combines = opcode == Opcode::Reduce || opcode == Opcode::Scan;
    const size_t regions = opcode == Opcode::For || combines ? 1 : is_control(opcode) ? 2 : 0;
    require(op_.regions.size() == regions, "has the wrong number of regions");
    if (const std::optional<std::string> fault = buffer_fault(op_)) require(false, *fault);
    if (is_buffer_level(opcode)) return;
    if (is_pure(opcode) || opcode == Opcode::Dot) require(out_.size() == 1, "must have one result");
    if (opcode <= Opcode::Iota)
      check_source();
    else if (opcode <= Opcode::Gather)
      check_movement();
    else if (is_elementwise(opcode))
      check_elementwise();
    else if (combines)
      check_combination();
    else if (opcode == Opcode::Dot)
      check_dot();
    else if (is_access(opcode))
      check_access();
    else if (is_control(opcode))
      check_control();
    else if (opcode == Opcode::Assert)
      require(in_.size() == 1 && in_[0].is(Element::Bool) && out_.empty(), "takes a condition");
    else
      require(out_.size() == (opcode == Opcode::Receive ? 1 : 0), "has the wrong number of results");
  }

  void require(bool holds, std::string_view what) const {
    if (!holds)
      throw CompileError(FindingKind::BadParameter, op_.location,
                         fmt::format("malformed tile IR: `{}` {}", name_of(op_.opcode), what));
  }

 private:
  void operands(size_t count) const { require(in_.size() == count, fmt::format("takes {} operands", count)); }

  int axis(int rank) const {
    require(!op_.numbers.empty() && op_.numbers[0] >= 0 && op_.numbers[0] < rank, "has no such axis");
    return static_cast<int>(op_.numbers[0]);
  }

  void region(size_t index, const Types& arguments, const Types& yields) const {
    const Block& block = op_.regions[index];
    require(types_of(block.arguments) == arguments, "has a region with the wrong arguments");
    require(!block.ops.empty() && block.ops.back()->opcode == Opcode::Yield &&
                types_of(block.yielded()) == yields,
            "has a region that does not yield its results");
  }

  void check_source() const {
    operands(0);
    const Type& type = out_[0];
    require(op_.numbers.size() == 1 && !type.pointer, "takes one number");
    require(type.rank() == (op_.opcode == Opcode::Iota ? 1 : 0), "has a result of the wrong rank");
    const Word word = op_.numbers[0];
    if (op_.opcode != Opcode::Constant) require(type.is(Element::I32), "gives i32");
    if (type.is_integer())
      require(word_from_bits(word, type.element) == word, "has a number that its type cannot hold");
    if (op_.opcode == Opcode::ProgramId || op_.opcode == Opcode::NumPrograms) axis(3);
  }

  void check_window(const Type& whole, const Type& part, size_t tiles) const {
    operands(tiles + whole.rank());
    require(part.scalar() == whole.scalar() && (part.is_scalar() || part.rank() == whole.rank()) &&
                op_.numbers.size() == whole.shape.size(),
            "needs an offset, an extent and a step for each axis");
    for (int axis = 0; axis < whole.rank(); ++axis) {
      require(in_[tiles + axis] == Type{Element::I32}, "takes i32 offsets");
      const int64_t step = op_.numbers[axis], extent = part.is_scalar() ? 1 : part.shape[axis];
      require(step != 0 && step >= -kMaxLanes && step <= kMaxLanes &&
                  (extent - 1) * std::abs(step) < whole.shape[axis],
              "reaches beyond its tile");
    }
  }

  void check_movement() const {
    require(!in_.empty() && in_[0].scalar() == out_[0].scalar(), "must keep its operand's element type");
    const Type &from = in_[0], &to = out_[0];
    if (is_view(op_.opcode)) operands(1);
    switch (op_.opcode) {
      case Opcode::Broadcast:
        return require(
            from.is_scalar() || std::ranges::equal(from.shape, to.shape,
                                                   [](int64_t a, int64_t b) { return a == b || a == 1; }),
            "stretches only axes of extent 1");
      case Opcode::Reshape: return require(from.count() == to.count(), "must keep the number of lanes");
      case Opcode::Permute: {
        Shape axes(from.rank());
        std::iota(axes.begin(), axes.end(), 0);
        require(std::ranges::is_permutation(op_.numbers, axes), "takes a permutation of the axes");
        std::ranges::transform(op_.numbers, axes.begin(), [&](int64_t axis) { return from.shape[axis]; });
        return require(axes == to.shape, "has a result of the wrong shape");
      }
      case Opcode::Slice: return check_window(from, to, 1);
      case Opcode::Insert:
        require(in_.size() >= 2 && from == to, "takes a whole and a part");
        return check_window(from, in_[1], 2);
      default: {
        operands(2);
        const int along = axis(from.rank());
        require(in_[1].rank() == from.rank(), "takes operands of one rank");
        const bool joins = op_.opcode == Opcode::Concat;
        Type expected = from, second = from;
        second.shape[along] = in_[1].shape[along];
        expected.shape[along] = second.shape[along] + (joins ? from.shape[along] : 0);
        require(to == expected && in_[1].shape == second.shape &&
                    (joins ? in_[1] == second : in_[1].is_integer()),
                "has operands that do not fit together");
      }
    }
  }

  void check_elementwise() const {
    const Opcode opcode = op_.opcode;
    const Type& to = out_[0];
    for (const Type& type : in_) require(type.shape == to.shape, "takes operands of its result's shape");
    if (opcode == Opcode::Select)
      return require(in_ == Types{to.with(Element::Bool), to, to}, "takes a condition and two choices");
    if (opcode == Opcode::Math) {
      const MathFunction* function = find_math(op_.text);
      require(function != nullptr, fmt::format("has no function named `{}`", op_.text));
      return require(to.is_float() && in_ == Types(function->arity, to), "takes floats of its result's type");
    }
    operands(is_arithmetic(opcode) || is_comparison(opcode) || opcode == Opcode::Advance ? 2 : 1);
    const Type& from = in_[0];
    if (opcode == Opcode::Advance)
      return require(to.pointer && from == to && in_[1].is_integer(), "takes a pointer and an integer");
    if (opcode == Opcode::Bitcast)
      return require(
          from.pointer == to.pointer && (to.pointer || width_of(from.element) == width_of(to.element)),
          "must keep the width");
    if (opcode == Opcode::Convert || opcode == Opcode::ConvertU)
      return require((!from.pointer || to.is(Element::I64)) && (!to.pointer || from.is(Element::I64)),
                     "turns pointers only to and from i64");
    require(
        from == in_.back() && !to.pointer && to == (is_comparison(opcode) ? from.with(Element::Bool) : from),
        "has operands of the wrong types");
    constexpr std::array kOnFloats = {Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Div,
                                      Opcode::Rem, Opcode::Max, Opcode::Min, Opcode::Eq,
                                      Opcode::Ne,  Opcode::Lt,  Opcode::Le,  Opcode::Abs};
    if (skips_nan(opcode)) return require(from.is_float(), "takes floats");
    require(!from.is_float() || std::ranges::count(kOnFloats, opcode) > 0, "takes integers");
  }

  void check_combination() const {
    require(!in_.empty(), "takes at least one tile");
    const int along = axis(in_[0].rank());
    Shape shape = in_[0].shape;
    if (op_.opcode == Opcode::Reduce)
      shape.erase(shape.begin() + along);
    else
      require(op_.numbers.size() == 2, "takes an axis and a direction");
    Types lanes, results;
    for (const Type& type : in_) {
      require(type.shape == in_[0].shape, "takes tiles of one shape");
      lanes.push_back(type.scalar());
      results.push_back(type.with(shape));
    }
    require(out_ == results, "has results of the wrong types");
    region(0, concatenated(lanes, lanes), lanes);
  }

  void check_dot() const {
    operands(3);
    const Type &left = in_[0], &right = in_[1], &sum = out_[0];
    const int rank = sum.rank();
    require((rank == 2 || rank == 3) && left.rank() == rank && in_[2] == sum,
            "takes matrices, or batches of them");
    Shape left_shape = sum.shape, right_shape = sum.shape;
    left_shape[rank - 1] = right_shape[rank - 2] = left.shape.back();
    require(left.shape == left_shape && right == left.with(right_shape),
            "has operands that do not fit together");
    require(left.is_float() ? sum.is_float() : left.is(Element::I8) && sum.is(Element::I32),
            "multiplies floats, or i8 into i32");
  }

  void check_access() const {
    operands(op_.opcode == Opcode::Atomic && op_.text == "cas" ? 4 : 3);
    const Type data = in_[kPointer].with(in_[kPointer].element);
    require(in_[kPointer].pointer && !data.is(Element::Bool) && in_[kMask] == data.with(Element::Bool) &&
                in_[kData] == data && in_.back() == data,
            "takes a pointer, a mask and data of one shape");
    require(out_ == (op_.opcode == Opcode::Store ? Types{} : Types{data}), "has the wrong results");
    if (op_.opcode != Opcode::Atomic || op_.text == "cas" || op_.text == "exchange") return;
    const std::optional<Opcode> kind = opcode_named(op_.text);
    require(kind && is_arithmetic(*kind) && !skips_nan(*kind),
            "needs an arithmetic operation, `exchange` or `cas`");
    require(data.is_integer() || kind == Opcode::Add || kind == Opcode::Max || kind == Opcode::Min,
            "takes integers");
  }

  void check_control() const {
    if (op_.opcode == Opcode::If) {
      require(in_ == Types{kCondition}, "takes one scalar condition");
      region(0, {}, out_);
      return region(1, {}, out_);
    }
    if (op_.opcode == Opcode::While) {
      require(in_ == out_, "takes an initial value for each result");
      region(0, out_, {kCondition});
      return region(1, out_, out_);
    }
    require(!in_.empty() && in_[0].is_integer() && in_[0].is_scalar() &&
                in_ == concatenated(Types(3, in_[0]), out_),
            "takes two bounds, a step and an initial value for each result");
    region(0, concatenated({in_[0]}, out_), out_);
  }

  const Op& op_;
  Types in_, out_;
};

void verify_block(const Block& block, std::set<const Value*>& visible, bool is_region) {
  Values defined = block.arguments;
  visible.insert(defined.begin(), defined.end());
  for (const Op* op : block.ops) {
    const Signature signature(*op);
    for (const Value* operand : op->operands)
      signature.require(visible.contains(operand), "uses a value outside its scope");
    signature.require(op->opcode != Opcode::Yield || (is_region && op == block.ops.back()),
                      "must end a region");
    signature.check();
    for (const Block& region : op->regions) verify_block(region, visible, true);
    visible.insert(op->results.begin(), op->results.end());
    defined.insert(defined.end(), op->results.begin(), op->results.end());
  }
  for (const Value* value : defined) visible.erase(value);
}

}  // namespace

void verify(const Kernel& kernel) {
  std::set<const Value*> visible;
  for (const Parameter& parameter : kernel.parameters) {
    const Type& type = parameter.value->type;
    if (!type.is_scalar() ||
        (parameter.given &&
         (!type.is_integer() || word_from_bits(*parameter.given, type.element) != *parameter.given)))
      throw CompileError(FindingKind::BadParameter, kernel.location,
                         fmt::format("malformed tile IR: parameter `{}` is a tile, or cannot hold its value",
                                     parameter.value->name));
    visible.insert(parameter.value);
  }
  verify_block(kernel.body, visible, false);
}

}  // namespace jumar::compiler
