// The graph of operations that a vector function hands to the timing model.
#include <gtest/gtest.h>

#include "jumar/abi/registers.h"
#include "support/machine.h"
#include "timing/recorder.h"

namespace jumar::abi::vector::reg {
namespace {

// Stores exp(x) + x, and then waits for that store.
void exp_plus_self(uint8_t* row) {
  Register x, y;
  Mask all;
  begin_function();
  make_mask(all, 4, 64, 1);
  load(x, row, Spread::None, 4);
  compute({Operation::Exp, DataType::Float}, y, all, x, nullptr);
  compute({Operation::Add, DataType::Float}, y, all, y, &x);
  store(row, y, 4, 4, all);
  barrier(kVectorStores, kVectorLoads);
  end_function();
}

TEST(Body, ListsEachOperationWithItsInputsAndIsShared) {
  timing::Trace trace;
  const auto recorder = timing::make_recorder(trace);
  const auto kernel = [](machine::Core& core) {
    for (const int offset : {0, 256})
      exp_plus_self(reinterpret_cast<uint8_t*>(core.base_of(Space::UB)) + offset);
  };
  const std::vector<machine::Observer*> observers = {recorder.get()};
  const machine::Options options;
  machine::Launch({.soc = &arch::default_soc(Arch::Dav3510), .body = kernel}, options, observers).run();

  std::vector<const isa::Body*> bodies;
  for (const timing::Shape& shape : trace.shapes)
    if (shape.body) bodies.push_back(shape.body.get());
  ASSERT_EQ(bodies.size(), 2);
  EXPECT_EQ(bodies[0], bodies[1]);
  const isa::Body expected{{{Opcode::Load},
                            {Opcode::Exp, DataType::Float, 1, {1}},
                            {Opcode::Add, DataType::Float, 1, {2, 1}},
                            {Opcode::Store, DataType::Opaque, 1, {3}},
                            {Opcode::MemoryBarrier}}};
  EXPECT_TRUE(*bodies[0] == expected);
}

}  // namespace
}  // namespace jumar::abi::vector::reg
