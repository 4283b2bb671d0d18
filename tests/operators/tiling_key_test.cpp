#include "runtime/operator/tiling_key.h"

#include <gtest/gtest.h>

namespace {

ASCENDC_TPL_ARGS_DECL(Example, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_BF16),
                      ASCENDC_TPL_UINT_DECL(TILES, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 10, 12, 64, 100),
                      ASCENDC_TPL_BOOL_DECL(SPLIT, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
                                     ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT16),
                                     ASCENDC_TPL_UINT_SEL(TILES, ASCENDC_TPL_UI_RANGE, 1, 10, 12),
                                     ASCENDC_TPL_BOOL_SEL(SPLIT, 0)),
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIC_1_1),
                                     ASCENDC_TPL_DATATYPE_SEL(T, C_DT_BF16),
                                     ASCENDC_TPL_UINT_SEL(TILES, ASCENDC_TPL_UI_LIST, 100),
                                     ASCENDC_TPL_BOOL_SEL(SPLIT, 0, 1)));

TEST(TilingKey, PacksCodesAndPlaces) {
  EXPECT_EQ(GET_TPL_TILING_KEY(C_DT_FLOAT16, 11, false), 1U | 1U << 8);
  EXPECT_EQ(GET_TPL_TILING_KEY(C_DT_BF16, 100, true), 27U | 4U << 8 | 1U << 12);
}

TEST(TilingKey, RemembersItsInstantiation) {
  const uint64_t key = GET_TPL_TILING_KEY(C_DT_BF16, 100, false);
  const jumar::operators::Instantiation chosen = jumar::operators::take_made_keys().at(key);
  EXPECT_TRUE(chosen.arguments[0].is_type);
  EXPECT_EQ(chosen.arguments[1].value, 100U);
  EXPECT_EQ(chosen.kernel_type, ASCENDC_TPL_MIX_AIC_1_1);
}

TEST(TilingKey, RefusesWhatNoCombinationHas) {
  EXPECT_EQ(GET_TPL_TILING_KEY(C_DT_FLOAT16, 100, false), UINT64_MAX);
  EXPECT_EQ(GET_TPL_TILING_KEY(C_DT_FLOAT16, 11), UINT64_MAX);
}

}  // namespace
