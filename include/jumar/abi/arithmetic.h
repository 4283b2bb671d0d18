// The arithmetic that the vector unit does lane by lane, on sources a and b. The API's operations and the
// hardware's opcodes both have this run of names.
#pragma once

// clang-format off
#define JUMAR_ARITHMETIC(X)                                                           \
  X(Abs) X(Neg) X(Not) X(Relu) X(Exp) X(Ln) X(Sqrt) X(Rsqrt) X(Reciprocal)            \
  X(Add) X(Sub) X(Mul) X(Div) X(Max) X(Min) X(And) X(Or) X(ShiftLeft) X(ShiftRight)   \
  X(AddRelu) X(SubRelu) X(AbsSub) X(ExpSub)                                           \
  X(MulHigh)        /* the upper half of an integer product */                        \
  X(LeakyRelu)      /* a < 0 ? a * b : a */                                           \
  X(MulAddDst)      /* a * b + dst */                                                 \
  X(MulDstAdd)      /* a * dst + b */                                                 \
  X(MulDstAddRelu)  /* the same, and no less than 0 */                                \
  X(AddDeqRelu)     /* (a + b) * the deq scale, and no less than 0 */
// clang-format on

#define JUMAR_ENUMERATOR(name) name,
