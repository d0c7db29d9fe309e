#include "fuzzers/campaign/Runs.h"

#include "support/Files.h"
#include "tests/helpers/Paths.h"

#include <gtest/gtest.h>

using namespace tosafuzz;

namespace {

class RunsTest : public ::testing::Test {
protected:
  /// Commands of one case each, with the pruning that each starts with.
  static void addCommands(const Runs &runs, int first, int count) {
    for (int i = first; i < first + count; ++i) {
      llvm::cantFail(runs.prune());
      llvm::cantFail(runs.write(std::to_string(1000 + i) + ".json",
                                {.seconds = 1, .cases = {{"rewrite", 1}}}));
    }
  }
  static uint64_t casesIn(const Runs &runs) {
    Stats sum;
    runs.addTo(sum);
    return sum.caseCount();
  }
  void merge() {
    llvm::cantFail(joined.absorb(shard));
    llvm::cantFail(joined.prune());
  }
  size_t filesIn(llvm::StringRef name) {
    return llvm::cantFail(listFolder(scratch.path(name))).size();
  }

  tosafuzz::testing::ScratchDir scratch;
  std::vector<std::string> warnings;
  Runs shard{scratch.path("shard"), warnings};
  Runs joined{scratch.path("joined"), warnings};
};

} // namespace

TEST_F(RunsTest, PruningKeepsTheTotalsInFewFiles) {
  addCommands(shard, 0, 50);
  EXPECT_EQ(casesIn(shard), 50);
  EXPECT_EQ(filesIn("shard"), Runs::kKept + 2);
}

TEST_F(RunsTest, ACommandCountsOnceHoweverOftenItIsMerged) {
  int commands = 0;
  for (int more : {3, 30, 0, 5, 19, 40}) {
    addCommands(shard, commands, more);
    commands += more;
    merge();
    EXPECT_EQ(casesIn(joined), commands);
    EXPECT_LE(filesIn("joined"), Runs::kKept + 1);
  }
  EXPECT_TRUE(warnings.empty()) << warnings.front();
}

TEST_F(RunsTest, AFileThatPruningDidNotGetToRemoveIsNotCountedAgain) {
  addCommands(shard, 0, 30);
  addCommands(shard, 0, 1);
  EXPECT_EQ(casesIn(shard), 30);
}

TEST_F(RunsTest, SumsThatOverlapInPartAreNotBothCounted) {
  addCommands(shard, 0, 2);
  merge();
  addCommands(joined, 100, 40);
  addCommands(shard, 2, 25);
  merge();
  // The shard's sum has six commands, and the other sum has two of those.
  EXPECT_EQ(casesIn(joined), 2 + 40 + 25 - 4);
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_NE(warnings[0].find("leave out 4 old runs"), std::string::npos);
}
