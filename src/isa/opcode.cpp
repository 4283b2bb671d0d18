#include "isa/opcode.h"

#include <array>

namespace jumar::isa {

const char* name_of(Opcode opcode) {
  // clang-format off
  static constexpr std::array kNames = {
      "Copy", "ConvertingCopy", "Fill", "Load2D", "LoadTransposed", "Load3D", "Mmad", "Fixpipe",
      "ClearUnitFlags", "VectorFunction", "Simt", "Move", "Duplicate", "Sequence", "Cast", "CastDequant",
      "Abs", "Neg", "Not", "Relu", "Exp", "Ln", "Sqrt", "Rsqrt", "Reciprocal", "Add", "AddCarry", "Sub",
      "Mul", "MulHigh", "Div", "Max", "Min", "And", "Or", "Xor", "ShiftLeft", "ShiftRight", "AddRelu",
      "SubRelu", "AbsSub", "ExpSub", "LeakyRelu", "Axpy", "MulAddDst", "MulDstAdd", "MulAddRelu",
      "AddDeqRelu", "Compare", "Select", "MaskLogic", "MaskMove", "GatherMask", "Unsqueeze", "Gather",
      "GatherBlocks", "Scatter", "Interpolate", "Shuffle", "Brcb", "Pad", "Transpose", "Interleave", "Pack",
      "ProposalField", "ReducePair", "ReduceBlock", "ReduceRepeat", "ReduceAll", "Histogram", "Sort",
      "MergeSort", "Remainder", "OtherStep", "Load", "GatherLoad", "ScalarLoad", "Store", "ScatterStore",
      "ScalarStore", "MemoryBarrier"};
  // clang-format on
  static_assert(kNames.size() == static_cast<size_t>(Opcode::MemoryBarrier) + 1);
  return kNames.at(static_cast<size_t>(opcode));
}

}  // namespace jumar::isa
