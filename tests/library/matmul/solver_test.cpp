#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "arch/soc.h"
#include "jumar/matmul/buffering.h"
#include "tiling/tiling_api.h"

namespace {

using namespace matmul_tiling;
using jumar::divide_up;

constexpr int64_t K = 1024;

MultiCoreMatmulTiling tiler(int m, int n, int k, int cores, DataType type = DataType::DT_FLOAT16,
                            const char* chip = "Ascend910B1") {
  MultiCoreMatmulTiling result(platform_ascendc::PlatformAscendC{*jumar::arch::find_soc(chip)});
  result.SetAType(TPosition::GM, CubeFormat::ND, type);
  result.SetBType(TPosition::GM, CubeFormat::ND, type);
  result.SetOrgShape(m, n, k);
  result.SetDim(cores);
  return result;
}

TCubeTiling solved(MultiCoreMatmulTiling solver) {
  TCubeTiling tiling;
  EXPECT_EQ(solver.GetTiling(tiling), 0);
  return tiling;
}

std::string refusal(MultiCoreMatmulTiling solver) {
  TCubeTiling tiling;
  testing::internal::CaptureStderr();
  EXPECT_EQ(solver.GetTiling(tiling), -1);
  return testing::internal::GetCapturedStderr();
}

TEST(Solver, MeetsTheDocumentedConstraints) {
  std::mt19937 random(7);
  const auto pick = [&](int most) { return static_cast<int>(1 + random() % most); };
  for (int round = 0; round < 300; ++round) {
    const auto [type, bytes] = std::array{std::pair{DataType::DT_INT8, 1}, std::pair{DataType::DT_FLOAT16, 2},
                                          std::pair{DataType::DT_FLOAT, 4}}[round % 3];
    const bool newer = round % 2 == 0;
    const int m = pick(1 << pick(13)), n = pick(1 << pick(13)), k = pick(1 << pick(13)), cores = pick(48);
    SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k << " on " << cores);
    auto solver = tiler(m, n, k, cores, type, newer ? "Ascend950PR_9589" : "Ascend910B1");
    solver.EnableBias(true);
    const TCubeTiling t = solved(solver);
    EXPECT_EQ(t.usedCoreNum, divide_up(m, t.singleCoreM) * divide_up(n, t.singleCoreN));
    EXPECT_LE(t.usedCoreNum, cores);
    EXPECT_EQ(t.singleCoreK, k);
    EXPECT_EQ((t.baseM | t.baseN | t.baseK) % 16, 0);
    EXPECT_LE(t.baseM * t.baseK * bytes * t.dbL0A, 64 * K);
    EXPECT_LE(t.baseN * t.baseK * bytes * t.dbL0B, 64 * K);
    EXPECT_LE(t.baseM * t.baseN * 4 * t.dbL0C, (newer ? 256 : 128) * K);
    EXPECT_LE((t.baseM * t.depthA1 + t.baseN * t.depthB1) * t.baseK * bytes + t.baseN * 4, 512 * K);
    EXPECT_THAT(t.depthA1, testing::AnyOf(t.stepM * t.stepKa, 2 * t.stepM * t.stepKa));
  }
}

TEST(Solver, GivesALargeProductTheRecommendedBlockOnEveryCore) {
  const TCubeTiling t = solved(tiler(3072, 4096, 4096, 24));
  EXPECT_EQ(t.usedCoreNum, 24);
  EXPECT_EQ(t.singleCoreM * t.singleCoreN, 3072 * 4096 / 24);
  EXPECT_EQ((std::array{t.baseM, t.baseN, t.baseK, t.dbL0A, t.dbL0B}), (std::array{128, 256, 64, 2, 2}));
}

TEST(Solver, HonoursWhatTheUserFixes) {
  auto solver = tiler(1000, 700, 500, 20);
  solver.SetFixSplit(48, 80, -1);
  solver.SetSingleShape(250, -1, -1);
  solver.SetAlignSplit(-1, 32, -1);
  solver.SetTraverse(MatrixTraverse::FIRSTN);
  const TCubeTiling t = solved(solver);
  EXPECT_EQ((std::array{t.baseM, t.baseN, t.singleCoreM, t.iterateOrder}), (std::array{48, 80, 250, 1}));
  EXPECT_EQ(t.singleCoreN % 32, 0);
}

TEST(Solver, SplitsKOnlyWhenAllowed) {
  auto solver = tiler(16, 16, 4096, 8);
  EXPECT_EQ(solved(solver).usedCoreNum, 1);
  solver.EnableMultiCoreSplitK(true);
  EXPECT_EQ(solved(solver).singleCoreK, 512);
}

TEST(Solver, SaysWhyNothingFits) {
  auto large = tiler(1024, 1024, 64, 1), cramped = large, narrow = large, odd = large;
  large.SetFixSplit(256, 256, -1);
  EXPECT_THAT(refusal(large), testing::HasSubstr("needs 262144 bytes of L0C, and there are 131072"));
  cramped.SetBufferSpace(512);
  EXPECT_THAT(refusal(cramped), testing::HasSubstr("bytes of L1"));
  narrow.SetSingleRange(128);
  EXPECT_THAT(refusal(narrow), testing::HasSubstr("no cut over 1 cores"));
  odd.SetFixSplit(20);
  EXPECT_THAT(refusal(odd), testing::HasSubstr("not a multiple of 16"));
  EXPECT_THAT(refusal(tiler(0, 16, 16, 1)), testing::HasSubstr("SetShape"));
}

TEST(Solver, SerialisesAsTheKernelReadsIt) {
  auto solver = tiler(640, 1024, 512, 48);
  optiling::TCubeTiling on_host;
  ASSERT_EQ(solver.GetTiling(on_host), 0);
  ASSERT_EQ(on_host.GetDataSize(), sizeof(TCubeTiling));
  TCubeTiling saved;
  on_host.SaveToBuffer(&saved, sizeof saved);
  const TCubeTiling direct = solved(solver);
  EXPECT_EQ(std::memcmp(&saved, &direct, sizeof saved), 0);
}

}  // namespace
