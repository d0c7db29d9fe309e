#include "support/Json.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

std::string errorReadingCounts(llvm::StringRef text) {
  return llvm::toString(
      readJson(text, [](Json &json) { json.get<std::vector<uint64_t>>(); }));
}

TEST(Json, ANumberThatItsIntegerCannotHoldIsAnError) {
  EXPECT_EQ(errorReadingCounts("[18446744073709551615, 4.0]"), "");
  EXPECT_EQ(errorReadingCounts("[1e30]"), "1e+30 is out of range");
  EXPECT_EQ(errorReadingCounts("[-1.5]"), "-1.5 is out of range");
}

} // namespace
} // namespace tosafuzz::testing
