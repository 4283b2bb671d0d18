// Small traces whose times can be worked out by hand, or from the vendor's documented rates.
#include "timing/replay.h"

#include <gtest/gtest.h>

namespace jumar::timing {
namespace {

using isa::AccessKind;

constexpr uint64_t kMebibyte = 1 << 20;

Shape add_floats(uintptr_t x, uintptr_t y, uintptr_t z) {
  Shape shape{.pipe = Pipe::V, .name = "Add", .opcode = Opcode::Add, .work = {DataType::Float, 64}};
  shape.operands = {{Space::UB, AccessKind::Write, {z, 16384}},
                    {Space::UB, AccessKind::Read, {x, 16384}},
                    {Space::UB, AccessKind::Read, {y, 16384}}};
  return shape;
}

Shape copy(Pipe pipe, Operand from, Operand to) { return {.pipe = pipe, .operands = {from, to}}; }

Shape load(Space space, uintptr_t offset, uint64_t bytes) {
  return copy(Pipe::MTE2, {Space::GM, AccessKind::Read, {0, bytes}},
              {space, AccessKind::Write, {offset, bytes}});
}

struct Chip {
  explicit Chip(Arch arch, size_t cores = 1) : speeds(arch::speeds(arch)), trace{&arch::default_soc(arch)} {
    trace.cores.resize(cores);
    speeds.launch_us = speeds.core_start_us = speeds.issue = 0;
  }

  void add(const Shape& shape, uint32_t core = 0, uintptr_t address = 0) {
    trace.cores[core].steps.push_back(
        {.shape = static_cast<uint32_t>(trace.shapes.size()), .gm_address = address});
    trace.shapes.push_back(shape);
  }

  void order(Pipe from, Pipe to) {
    CoreTrace& core = trace.cores[0];
    add({Action::Set, from});
    add({Action::Wait, to});
    add_signal(core, core.steps.back(), {0, static_cast<uint32_t>(core.steps.size() - 2)});
  }

  Schedule run() const { return replay(trace, costs_of(trace, speeds), speeds); }

  arch::Speeds speeds;
  Trace trace;
};

TEST(Banks, FollowTheDocumentedCasesOfDav2201) {
  const auto cycles = [](const Shape& shape) { return ub_bank_cost(shape, Arch::Dav2201).cycles_per_repeat; };
  EXPECT_EQ(cycles(add_floats(0, 0x10100, 0x20000)), 1);
  EXPECT_EQ(cycles(add_floats(0, 0x4000, 0x10000)), 2);
  EXPECT_EQ(cycles(add_floats(0, 0x10100, 0x4000)), 1);  // the write lines up with the read
  EXPECT_GT(cycles(add_floats(0, 0x10100, 0x4020)), 1);
  for (const auto& [stride, expected] : {std::pair{16, 8}, {8, 4}, {17, 1}}) {
    Shape strided = add_floats(0, 0x10100, 0x20000);
    strided.work.dst_block_stride = stride;
    EXPECT_EQ(cycles(strided), expected) << stride;
  }
}

TEST(Costs, MmadRunsAtTheDocumentedRates) {
  const auto cycles = [](Arch arch, DataType type) {
    const Shape mmad{
        .pipe = Pipe::M, .opcode = Opcode::Mmad, .work = {.type = type, .m = 120, .n = 256, .k = 64}};
    return cost_of(mmad, arch, arch::speeds(arch)).cycles - arch::speeds(arch).mmad_head;
  };
  EXPECT_EQ(cycles(Arch::Dav2201, DataType::Half), 128 * 256 * 64 / 4096);
  EXPECT_EQ(cycles(Arch::Dav2201, DataType::Int8), 128 * 256 * 64 / 8192);
  EXPECT_EQ(cycles(Arch::Dav3510, DataType::Float), 128 * 256 * 64 / 256);
}

TEST(Replay, PipesOverlapUnlessAFlagOrdersThem) {
  const auto cycles = [](bool loads, bool ordered, bool adds) {
    Chip chip(Arch::Dav2201);
    if (loads) chip.add(load(Space::UB, 0, 16384));
    if (ordered) chip.order(Pipe::MTE2, Pipe::V);
    if (adds) chip.add(add_floats(0, 0x10100, 0x20000));
    return chip.run().cycles;
  };
  const double loading = cycles(true, false, false), adding = cycles(false, false, true);
  EXPECT_DOUBLE_EQ(cycles(true, false, true), std::max(loading, adding));
  EXPECT_NEAR(cycles(true, true, true), loading + arch::speeds(Arch::Dav2201).flag + adding, 1e-6);
}

TEST(Replay, AFullQueueHoldsUpTheOtherPipes) {
  const auto start_of_load = [](int adds) {
    Chip chip(Arch::Dav2201);
    for (int count = 0; count < adds; ++count) chip.add(add_floats(0, 0x10100, 0x20000));
    chip.add(load(Space::UB, 0x8000, 32));
    return chip.run().cores[0].steps.back().start.time;
  };
  EXPECT_EQ(start_of_load(32), 0);
  EXPECT_GE(start_of_load(43), 10 * 64);
}

TEST(Replay, CoresShareHbmButOneFetchServesThemAll) {
  const auto run = [](uint64_t apart) {
    Chip chip(Arch::Dav3510, 64);
    for (uint32_t core = 0; core < 64; ++core) chip.add(load(Space::UB, 0, kMebibyte), core, core * apart);
    return chip.run();
  };
  const Schedule apart = run(kMebibyte), together = run(0);
  const double at_hbm_rate = 64.0 * kMebibyte / arch::speeds(Arch::Dav3510).hbm_gbps * 1.65;
  EXPECT_NEAR(apart.cycles, at_hbm_rate, 0.03 * at_hbm_rate);
  EXPECT_EQ(together.memory.hbm, kMebibyte);
  EXPECT_LT(together.cycles, apart.cycles / 2);
}

TEST(Replay, L2ForgetsWhatDoesNotFit) {
  const auto fetched = [](uint64_t mebibytes) {
    Chip chip(Arch::Dav3510);
    for (int pass = 0; pass < 2; ++pass) chip.add(load(Space::UB, 0, mebibytes * kMebibyte));
    return chip.run().memory.hbm / kMebibyte;
  };
  EXPECT_EQ(fetched(100), 100);
  EXPECT_EQ(fetched(130), 260);
}

TEST(Replay, AWriteSlowsReadsOfItsOwnHalfOfL1) {
  const auto lost = [](Arch arch, uintptr_t written) {
    Chip chip(arch);
    chip.add(load(Space::L1, written, 128 << 10));
    for (int count = 0; count < 3; ++count)
      chip.add(copy(Pipe::MTE1, {Space::L1, AccessKind::Read, {0, 32768}},
                    {Space::L0A, AccessKind::Write, {0, 32768}}));
    return chip.run().lost.back();
  };
  EXPECT_GT(lost(Arch::Dav3510, 128 << 10), 0);
  EXPECT_EQ(lost(Arch::Dav3510, 256 << 10), 0);
  EXPECT_EQ(lost(Arch::Dav2201, 128 << 10), 0);
}

}  // namespace
}  // namespace jumar::timing
