#include "compiler/ir/interpreter.h"

#include <cstring>

namespace jumar::compiler {
namespace {

using Lanes = std::vector<Word>;  // in row-major order
using Tuple = std::vector<Lanes>;

Shape index_of(int64_t lane, const Shape& shape) {
  Shape index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; lane /= shape[axis]) index[axis] = lane % shape[axis];
  return index;
}

int64_t lane_of(const Op& op, const Shape& index, const Shape& shape) {
  int64_t lane = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (index[axis] < 0 || index[axis] >= shape[axis])
      throw CompileError(FindingKind::OutOfBounds, op.location,
                         fmt::format("`{}` reaches outside its tile", name_of(op.opcode)));
    lane = lane * shape[axis] + index[axis];
  }
  return lane;
}

class Interpreter {
 public:
  Interpreter(const std::array<int64_t, 3>& grid, Arrays& arrays) : grid_(grid), arrays_(arrays) {}

  void bind(const Value* value, Lanes lanes) { values_[value] = std::move(lanes); }

  void run_program(const Block& body, int64_t program) {
    program_ = {program % grid_[0], program / grid_[0] % grid_[1], program / grid_[0] / grid_[1]};
    run(body, {});
  }

 private:
  const Lanes& operand(const Op& op, size_t index) const { return values_.at(op.operands[index]); }

  Tuple operands(const Op& op, size_t first = 0) const {
    Tuple tuple;
    for (size_t index = first; index < op.operands.size(); ++index) tuple.push_back(operand(op, index));
    return tuple;
  }

  Tuple run(const Block& block, Tuple arguments) {
    for (size_t index = 0; index < arguments.size(); ++index)
      bind(block.arguments[index], std::move(arguments[index]));
    for (const Op* op : block.ops) {
      if (op->opcode == Opcode::Yield) return operands(*op);
      if (is_buffer_level(op->opcode))
        throw CompileError(FindingKind::Unsupported, op->location,
                           "the interpreter does not run the buffer level");
      Tuple results = execute(*op);
      for (size_t index = 0; index < op->results.size(); ++index)
        bind(op->results[index], std::move(results[index]));
    }
    return {};
  }

  Tuple execute(const Op& op) {
    switch (op.opcode) {
      case Opcode::Insert: return {insert(op)};
      case Opcode::Reduce:
      case Opcode::Scan: return accumulate(op);
      case Opcode::Load:
      case Opcode::Store:
      case Opcode::Atomic: return {access(op)};
      case Opcode::If: return run(op.regions[operand(op, 0)[0] != 0 ? 0 : 1], {});
      case Opcode::For: {
        Tuple carried = operands(op, kFirstInitial);
        for (Word counter = operand(op, kLower)[0]; counter < operand(op, kUpper)[0];
             counter += operand(op, kStep)[0]) {
          carried.insert(carried.begin(), {counter});
          carried = run(op.regions[0], std::move(carried));
        }
        return carried;
      }
      case Opcode::While: {
        Tuple carried = operands(op);
        while (run(op.regions[0], carried)[0][0] != 0) carried = run(op.regions[1], carried);
        return carried;
      }
      case Opcode::Assert:
        for (const Word holds : operand(op, 0))
          if (holds == 0) throw CompileError(FindingKind::Assertion, op.location, op.text);
        return {};
      case Opcode::Barrier: return {};
      case Opcode::Print:
      case Opcode::Send:
      case Opcode::Receive:
        throw CompileError(FindingKind::Unsupported, op.location,
                           fmt::format("the interpreter does not run `{}`", name_of(op.opcode)));
      default: {
        Lanes lanes(op.type().count());
        for (size_t lane = 0; lane < lanes.size(); ++lane)
          lanes[lane] = compute(op, static_cast<int64_t>(lane));
        return {lanes};
      }
    }
  }

  Word at(const Op& op, size_t source, const Shape& index) const {
    return operand(op, source)[lane_of(op, index, op.operands[source]->type.shape)];
  }

  // Where a lane of the part lies in the whole, for Slice and Insert.
  Shape in_whole(const Op& op, Shape index) const {
    index.resize(op.numbers.size());
    const size_t first_offset = op.operands.size() - index.size();
    for (size_t axis = 0; axis < index.size(); ++axis)
      index[axis] = operand(op, first_offset + axis)[0] + index[axis] * op.numbers[axis];
    return index;
  }

  Word compute(const Op& op, int64_t lane) const {
    if (is_elementwise(op.opcode)) {
      std::array<Word, 3> words{};
      for (size_t index = 0; index < op.operands.size(); ++index) words[index] = operand(op, index)[lane];
      return evaluate(op, {words.data(), op.operands.size()});
    }
    const Shape index = index_of(lane, op.type().shape);
    Shape source = index;
    switch (op.opcode) {
      case Opcode::Constant: return op.numbers[0];
      case Opcode::ProgramId: return program_[op.numbers[0]];
      case Opcode::NumPrograms: return grid_[op.numbers[0]];
      case Opcode::Iota: return op.numbers[0] + lane;
      case Opcode::Reshape: return operand(op, 0)[lane];
      case Opcode::Broadcast:
        for (int axis = 0; axis < op.operands[0]->type.rank(); ++axis)
          source[axis] %= op.operands[0]->type.shape[axis];
        return at(op, 0, source);
      case Opcode::Permute:
        for (size_t axis = 0; axis < index.size(); ++axis) source[op.numbers[axis]] = index[axis];
        return at(op, 0, source);
      case Opcode::Slice: return at(op, 0, in_whole(op, index));
      case Opcode::Gather: source[op.numbers[0]] = operand(op, 1)[lane]; return at(op, 0, source);
      case Opcode::Concat:
        source[op.numbers[0]] -= op.operands[0]->type.shape[op.numbers[0]];
        return source[op.numbers[0]] < 0 ? at(op, 0, index) : at(op, 1, source);
      default: return dot(op, index, operand(op, 2)[lane]);
    }
  }

  Word dot(const Op& op, const Shape& index, Word addend) const {
    const bool is_float = op.type().is_float();
    const auto value = [&](Word word) { return is_float ? real_of(word) : static_cast<double>(word); };
    Shape left = index, right = index;
    double sum = value(addend);
    for (int64_t k = 0; k < op.operands[0]->type.shape.back(); ++k) {
      left.back() = right[right.size() - 2] = k;
      sum += value(at(op, 0, left)) * value(at(op, 1, right));
    }
    return is_float ? word_of(static_cast<float>(sum), op.type().element)
                    : word_from_bits(static_cast<Word>(sum), Element::I32);
  }

  Lanes insert(const Op& op) const {
    Lanes whole = operand(op, 0);
    const Lanes& part = operand(op, 1);
    for (int64_t lane = 0; lane < std::ssize(part); ++lane)
      whole[lane_of(op, in_whole(op, index_of(lane, op.operands[1]->type.shape)), op.type().shape)] =
          part[lane];
    return whole;
  }

  Tuple accumulate(const Op& op) {
    const Type& type = op.operands[0]->type;
    const bool scans = op.opcode == Opcode::Scan, backwards = scans && op.numbers[1] != 0;
    const int64_t length = type.shape[op.numbers[0]];
    int64_t inner = 1;
    for (int axis = type.rank() - 1; axis > op.numbers[0]; --axis) inner *= type.shape[axis];
    Tuple results(op.results.size(), Lanes(op.type().count()));
    for (int64_t line = 0; line < type.count() / length; ++line) {
      Tuple state;
      for (int64_t step = 0; step < length; ++step) {
        const int64_t lane =
            (line / inner * length + (backwards ? length - 1 - step : step)) * inner + line % inner;
        for (size_t index = 0; index < results.size(); ++index) state.push_back({operand(op, index)[lane]});
        if (step > 0) state = run(op.regions[0], std::move(state));
        for (size_t index = 0; index < results.size(); ++index)
          results[index][scans ? lane : line] = state[index][0];
      }
    }
    return results;
  }

  uint8_t* locate(const Op& op, Word address, size_t bytes) const {
    const uint64_t array = (static_cast<uint64_t>(address) >> 40) - 1, offset = address & (address_of(0) - 1);
    if (array >= arrays_.size() || offset + bytes > arrays_[array].size())
      throw CompileError(FindingKind::OutOfBounds, op.location,
                         fmt::format("`{}` reaches outside every array", name_of(op.opcode)));
    return arrays_[array].data() + offset;
  }

  Lanes access(const Op& op) {
    const Element element = op.operands[kData]->type.element;
    Lanes found = op.opcode == Opcode::Load ? operand(op, kData) : Lanes(operand(op, kData).size());
    for (size_t lane = 0; lane < found.size(); ++lane) {
      if (operand(op, kMask)[lane] == 0) continue;
      uint8_t* place = locate(op, operand(op, kPointer)[lane], bytes_of(element));
      uint64_t bits = 0;
      std::memcpy(&bits, place, bytes_of(element));
      found[lane] = word_from_bits(bits, element);
      if (op.opcode == Opcode::Load || (op.text == "cas" && found[lane] != operand(op, kExpected)[lane]))
        continue;
      Word data = operand(op, kData)[lane];
      if (const std::optional<Opcode> kind = opcode_named(op.text))
        data = combine(*kind, element, found[lane], data);
      bits = bits_of(data, element);
      std::memcpy(place, &bits, bytes_of(element));
    }
    return found;
  }

  std::array<int64_t, 3> grid_, program_{};
  Arrays& arrays_;
  std::map<const Value*, Lanes> values_;
};

}  // namespace

void interpret(const Kernel& kernel, const std::array<int64_t, 3>& grid, std::span<const Word> arguments,
               Arrays& arrays) {
  if (arguments.size() != kernel.parameters.size())
    throw CompileError(FindingKind::BadParameter, kernel.location,
                       fmt::format("`{}` takes {} arguments, not {}", kernel.name, kernel.parameters.size(),
                                   arguments.size()));
  Interpreter interpreter(grid, arrays);
  for (size_t index = 0; index < arguments.size(); ++index)
    interpreter.bind(kernel.parameters[index].value, {arguments[index]});
  for (int64_t program = 0; program < grid[0] * grid[1] * grid[2]; ++program)
    interpreter.run_program(kernel.body, program);
}

}  // namespace jumar::compiler
