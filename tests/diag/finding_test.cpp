#include "diag/finding.h"

#include <gtest/gtest.h>

namespace jumar::diag {
namespace {

TEST(FindingLog, KeepsARuleWhoseTextHasGone) {
  FindingLog log;
  std::string name;
  for (const char* next : {"sums", "rows", "sums"}) {
    name = next;
    log.count(FindingKind::Uninitialized, Severity::Warning, {name, {}, {}}, "");
  }
  name = "gone";

  const std::vector<Finding> found = log.findings();
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].rule, "sums");
  EXPECT_EQ(found[0].count, 2U);
  EXPECT_EQ(found[1].rule, "rows");
}

}  // namespace
}  // namespace jumar::diag
