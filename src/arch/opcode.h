// What the hardware does for an instruction, whichever of its API names was called. It is here, below the
// instructions themselves, because a chip's costs are listed by it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "jumar/abi/arithmetic.h"

namespace jumar {

enum class Opcode : uint8_t {
  // The DMA engines and the cube
  Copy,            // bursts of bytes
  ConvertingCopy,  // ND to NZ and the like
  Fill,
  Load2D,
  LoadTransposed,
  Load3D,
  Mmad,
  Fixpipe,
  ClearUnitFlags,

  // Whole functions
  VectorFunction,
  Simt,

  // The vector unit, on UB or on registers
  Move,
  Duplicate,
  Sequence,
  Cast,
  CastDequant,
  AddCarry,
  Xor,
  Axpy,
  JUMAR_ARITHMETIC(JUMAR_ENUMERATOR)

  // The same unit, on masks and across lanes
  Compare,
  Select,
  MaskLogic,
  MaskMove,  // into or out of a mask, or between its lanes
  GatherMask,
  Unsqueeze,
  Gather,
  GatherBlocks,
  Scatter,
  Interpolate,
  Shuffle,
  Brcb,
  Pad,
  Transpose,
  Interleave,  // or the reverse
  Pack,        // or the reverse
  ProposalField,
  ReducePair,
  ReduceBlock,
  ReduceRepeat,
  ReduceAll,
  Histogram,
  Sort,
  MergeSort,

  // Steps of Jumar's library that stand for several instructions of a chip
  Remainder,
  OtherStep,

  // Only within a vector function
  Load,
  GatherLoad,
  ScalarLoad,
  Store,
  ScatterStore,
  ScalarStore,
  MemoryBarrier,
};

inline constexpr size_t kOpcodeCount = static_cast<size_t>(Opcode::MemoryBarrier) + 1;

constexpr const char* name_of(Opcode opcode) {
#define JUMAR_NAME(name) #name,
  // clang-format off
  constexpr std::array kNames = {
      "Copy", "ConvertingCopy", "Fill", "Load2D", "LoadTransposed", "Load3D", "Mmad", "Fixpipe",
      "ClearUnitFlags", "VectorFunction", "Simt", "Move", "Duplicate", "Sequence", "Cast", "CastDequant",
      "AddCarry", "Xor", "Axpy", JUMAR_ARITHMETIC(JUMAR_NAME)
      "Compare", "Select", "MaskLogic", "MaskMove", "GatherMask", "Unsqueeze", "Gather",
      "GatherBlocks", "Scatter", "Interpolate", "Shuffle", "Brcb", "Pad", "Transpose", "Interleave", "Pack",
      "ProposalField", "ReducePair", "ReduceBlock", "ReduceRepeat", "ReduceAll", "Histogram", "Sort",
      "MergeSort", "Remainder", "OtherStep", "Load", "GatherLoad", "ScalarLoad", "Store", "ScatterStore",
      "ScalarStore", "MemoryBarrier"};
  // clang-format on
#undef JUMAR_NAME
  static_assert(kNames.size() == kOpcodeCount);
  return kNames.at(static_cast<size_t>(opcode));
}

}  // namespace jumar
