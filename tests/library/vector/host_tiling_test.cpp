#include "jumar/library/host_tiling.h"

#include <gtest/gtest.h>

namespace {

TEST(HostTiling, TheFactorsGiveTheLargestSize) {
  uint32_t largest = 0, smallest = 0, tensors = 0, extra = 1;
  AscendC::GetSwiGLUMaxMinTmpSize(ge::Shape({8, 128}), 2, largest, smallest, false);
  AscendC::GetSwiGLUTmpBufferFactorSize(2, tensors, extra);
  EXPECT_EQ(largest, tensors * 8 * 128 * 2 + extra);
  EXPECT_GT(smallest, 0);
  EXPECT_LE(smallest, largest);
}

TEST(HostTiling, ATilingThatCannotWorkIsRefused) {
  const ge::Shape shape({2, 4, 72});
  RmsNormTiling tiling;
  EXPECT_TRUE(AscendC::GetRmsNormTilingInfo(shape, shape, 4096, 4, tiling));
  EXPECT_FALSE(AscendC::GetRmsNormTilingInfo(shape, shape, 64, 4, tiling));
  EXPECT_FALSE(AscendC::GetRmsNormTilingInfo(shape, shape, 4096, 4, tiling, true));
  EXPECT_FALSE(AscendC::GetRmsNormTilingInfo(shape, ge::Shape({2, 4, 73}), 4096, 4, tiling));
}

TEST(HostTiling, ANormalisationWantsARowAndTopKTwoListsOfRecords) {
  uint32_t largest = 0, smallest = 0;
  AscendC::GetRmsNormMaxMinTmpSize(ge::Shape({2, 4, 1024}), 2, largest, smallest);
  EXPECT_EQ(smallest, 1024 * sizeof(float));
  AscendC::GetTopKMaxMinTmpSize(512, 4, 10, false, false, AscendC::TopKMode::TOPK_NORMAL, true, ge::DT_FLOAT,
                                {AscendC::TopKAlgo::RADIX_SELECT}, largest, smallest);
  EXPECT_EQ(smallest, 2 * 512 * 8);
}

TEST(HostTiling, TheHostsClassIsLaidOutAsTheKernelsStruct) {
  optiling::SoftMaxTiling host;
  AscendC::SoftMaxTilingFunc(ge::Shape({2, 4, 128}), 2, 4096, host);
  SoftMaxTiling kernel;
  host.SaveToBuffer(&kernel, sizeof kernel);
  EXPECT_EQ(host.get_srcM(), 8);
  EXPECT_EQ(kernel.srcK, 128);
  EXPECT_EQ(kernel.outMaxK, 16);
  EXPECT_TRUE(AscendC::IsBasicBlockInSoftMax(host));
}

TEST(HostTiling, GroupNormPadsEachChannelToBlocks) {
  GroupNormTiling tiling;
  AscendC::GetGroupNormNDTilingInfo(ge::Shape({2, 12, 3, 5}), 256, 4, false, 4, tiling);
  EXPECT_EQ(tiling.d, 3);
  EXPECT_EQ(tiling.hwAlignSize, 16);
}

}  // namespace
