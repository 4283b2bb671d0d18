#include "api/vector/support.h"

namespace jumar::api::vector {

arch::Key entry_of(abi::vector::Operation operation, bool scalar, bool converts) {
  using arch::Key;
  using enum abi::vector::Operation;
  switch (operation) {
    case Copy: return scalar ? Key("vector.Duplicate") : Key("vector.Copy");
    case Convert: return "vector.Cast";
    case RoundToInteger: return "vector.Truncate";
    case Abs: return "vector.Abs";
    case Neg: return "vector.Neg";
    case Not: return "vector.Not";
    case Relu: return "vector.Relu";
    case Exp: return "vector.Exp";
    case Ln: return "vector.Ln";
    case Sqrt: return "vector.Sqrt";
    case Rsqrt: return "vector.Rsqrt";
    case Reciprocal: return "vector.Reciprocal";
    case Add: return scalar ? Key("vector.Adds") : Key("vector.Add");
    case Sub: return scalar ? Key("vector.Subs") : Key("vector.Sub");
    case Mul: return scalar ? Key("vector.Muls") : Key("vector.Mul");
    case MulHigh: return "vector.Mull";
    case Div: return scalar ? Key("vector.Divs") : Key("vector.Div");
    case Max: return scalar ? Key("vector.Maxs") : Key("vector.Max");
    case Min: return scalar ? Key("vector.Mins") : Key("vector.Min");
    case And: return scalar ? Key("vector.Ands") : Key("vector.And");
    case Or: return scalar ? Key("vector.Ors") : Key("vector.Or");
    case ShiftLeft: return scalar ? Key("vector.ShiftLeft") : Key("vector.ShiftLeftByTensor");
    case ShiftRight: return scalar ? Key("vector.ShiftRight") : Key("vector.ShiftRightByTensor");
    case ShiftRightRounding: return "vector.ShiftRightRounding";
    case AddRelu: return converts ? Key("vector.AddReluCast") : Key("vector.AddRelu");
    case SubRelu: return "vector.SubRelu";
    case AbsSub: return "vector.AbsSub";
    case ExpSub: return "vector.ExpSub";
    case LeakyRelu: return scalar ? Key("vector.LeakyRelu") : Key("vector.Prelu");
    case MulAddDst: return scalar ? Key("vector.Axpy") : Key("vector.MulAddDst");
    case MulDstAdd: return "vector.FusedMulAdd";
    case MulDstAddRelu: return "vector.MulAddRelu";
    case AddDeqRelu: return "vector.AddDeqRelu";
  }
  __builtin_unreachable();
}

}  // namespace jumar::api::vector
