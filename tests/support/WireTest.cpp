// A child that has made a wild write may send anything.

#include "support/Wire.h"
#include "support/Random.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

struct Sample {
  std::string text;
  std::vector<std::vector<int64_t>> lists;
  std::optional<double> number;
  std::variant<int, std::string> either;
  bool operator==(const Sample &) const = default;
};

const Sample kSample{"text", {{1, 2}, {}, {3}}, 0.5, "other"};

TEST(Wire, EveryCutOffMessageIsRefused) {
  std::string bytes = toWire(kSample);
  EXPECT_EQ(llvm::cantFail(parseWire<Sample>(bytes)), kSample);
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_TRUE(
        llvm::errorToBool(parseWire<Sample>(bytes.substr(0, size)).takeError()))
        << size;
}

TEST(Wire, ADamagedLengthIsNeverTrusted) {
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = toWire(kSample);
    bytes[random.below(bytes.size())] = char(random.below(256));
    std::optional<Sample> read =
        llvm::expectedToOptional(parseWire<Sample>(bytes));
    refused += read ? 0 : 1;
    if (read)
      EXPECT_EQ(toWire(*read).size(), bytes.size());
  }
  EXPECT_GT(refused, 100);
}

} // namespace
} // namespace tosafuzz::testing
