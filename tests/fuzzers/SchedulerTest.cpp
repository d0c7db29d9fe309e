#include "fuzzers/search/Scheduler.h"

#include <gtest/gtest.h>
#include <map>

using namespace tosafuzz;

/// The seconds that each oracle gets out of 100, if only `fertile` discovers.
static std::map<Oracle, double> simulate(std::optional<Oracle> fertile) {
  Scheduler scheduler(allOracles());
  std::map<Oracle, double> spent;
  for (double total = 0; total < 100;) {
    Oracle oracle = scheduler.next();
    double cost = oracle == Oracle::Codegen ? 0.1 : 0.005;
    scheduler.charge(oracle, cost);
    scheduler.reward(oracle, oracle == fertile ? 0.1 : 0);
    spent[oracle] += cost;
    total += cost;
  }
  return spent;
}

TEST(Scheduler, ABatchOfDearCasesIsSmaller) {
  Scheduler scheduler(allOracles());
  EXPECT_EQ(scheduler.casesIn(1, Oracle::Rewrite), 16U);
  for (int i = 0; i < 1000; ++i) {
    scheduler.charge(Oracle::Rewrite, 0.002);
    scheduler.charge(Oracle::Codegen, 0.02);
  }
  EXPECT_NEAR(scheduler.casesIn(1, Oracle::Rewrite), 500, 1);
  EXPECT_NEAR(scheduler.casesIn(1, Oracle::Codegen), 50, 1);
}

TEST(Scheduler, TimeFollowsDiscoveriesAndNoOracleStarves) {
  std::map<Oracle, double> barren = simulate(std::nullopt);
  for (Oracle fertile : allOracles()) {
    std::map<Oracle, double> spent = simulate(fertile);
    EXPECT_GT(spent[fertile], barren[fertile] + 5) << nameOf(fertile).str();
    for (Oracle oracle : allOracles())
      EXPECT_GT(spent[oracle], 2.5) << nameOf(oracle).str();
  }
}

TEST(Scheduler, SharesTimeRatherThanCases) {
  std::map<Oracle, double> spent = simulate(std::nullopt);
  EXPECT_LT(spent[Oracle::Codegen], spent[Oracle::Lowering] / 2);
}

TEST(Scheduler, AnOracleThatRanAheadOrIsNotInUseIsNotDue) {
  Scheduler scheduler({Oracle::Rewrite, Oracle::Codegen});
  EXPECT_TRUE(scheduler.isDue(Oracle::Codegen));
  EXPECT_FALSE(scheduler.isDue(Oracle::Shapes));
  scheduler.charge(Oracle::Codegen, 1);
  EXPECT_FALSE(scheduler.isDue(Oracle::Codegen));
  EXPECT_EQ(scheduler.next(), Oracle::Rewrite);
}
