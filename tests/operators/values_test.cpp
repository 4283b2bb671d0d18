#include "jumar/operator/values.h"

#include <gtest/gtest.h>

namespace {

TEST(OperatorTensor, CountsItsSizeInBytes) {
  const gert::StorageShape shape({3, 5}, {3, 5});
  EXPECT_EQ(gert::Tensor(shape, ge::DT_FLOAT).GetSize(), 60);
  EXPECT_EQ(gert::Tensor(shape, ge::DT_INT4).GetSize(), 8);
}

}  // namespace
