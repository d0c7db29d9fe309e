#include "reports/store/Stats.h"

#include <gtest/gtest.h>

using namespace tosafuzz;

static Stats parsed(llvm::StringRef text) {
  return llvm::cantFail(parseStats(text));
}

TEST(Stats, ReadsFormatOne) {
  Stats stats = parsed(R"({"format": 1, "seconds": 2.5, "cpu_seconds": 4,
      "cases": {"rewrite": 7, "codegen": 1}, "verdicts": {"pass": 8},
      "compared_elements": 10, "tight_elements": 9, "a_later_field": true,
      "coverage": {"A.cpp": {"hit": 1, "total": 2}, "B.cpp": {"hit": 3, "total": 4}},
      "rows": {"add": {"i32,i32->i32": {"tried": 5, "not_lowerable": 2}}},
      "history": [{"seconds": 1, "blocks": 4, "worker_bytes": 99}]})");
  EXPECT_EQ(stats.seconds, 2.5);
  EXPECT_EQ(stats.caseCount(), 8U);
  EXPECT_EQ(stats.sharpness(), 0.9);
  EXPECT_EQ(stats.totalCoverage().hit, 4U);
  EXPECT_EQ(stats.rows["add"]["i32,i32->i32"].notLowerable, 2U);
  EXPECT_EQ(stats.history.at(0).workerBytes, 99U);
  EXPECT_EQ(toJson(parsed(toJson(stats))), toJson(stats));
}

TEST(Stats, SaysWhatIsWrongWithADocument) {
  auto errorOf = [](llvm::StringRef text) {
    return llvm::toString(parseStats(text).takeError());
  };
  EXPECT_NE(errorOf(R"({"format": 2})").find("newer"), std::string::npos);
  EXPECT_NE(errorOf(R"({"cases": {"rewrite": "x"}})").find("cases.rewrite"),
            std::string::npos);
  EXPECT_NE(errorOf("[1"), "");
}

TEST(Stats, WritesAnyBytesAsValidJson) {
  Stats stats;
  stats.unsupported["\xff\"\n"] = 1;
  EXPECT_EQ(parsed(toJson(stats)).unsupported.size(), 1U);
}

TEST(Stats, AddsCountsAndKeepsStates) {
  Stats first = parsed(R"({"seconds": 10, "cases": {"rewrite": 5},
      "corpus_entries": 3, "peak_worker_bytes": 8, "rules": {"r": {"tried": 1}},
      "history": [{"seconds": 10, "blocks": 50, "cases": 5}]})");
  first.add(parsed(R"({"seconds": 4, "cases": {"rewrite": 1, "shapes": 2},
      "corpus_entries": 9, "peak_worker_bytes": 6, "rules": {"r": {"tried": 2}},
      "history": [{"seconds": 4, "blocks": 20, "cases": 3}]})"));
  EXPECT_EQ(first.cases, (Stats::Counts{{"rewrite", 6}, {"shapes", 2}}));
  EXPECT_EQ(first.rules["r"].tried, 3U);
  EXPECT_EQ(first.corpusEntries, 3U);
  EXPECT_EQ(first.peakWorkerBytes, 8U);
  EXPECT_EQ(first.history.back().seconds, 14);
  EXPECT_EQ(first.history.back().cases, 8U);
  EXPECT_EQ(first.history.back().blocks, 50U);
}

TEST(Stats, ALongHistoryStaysShortAndEvenlySpread) {
  Stats stats;
  for (int second = 1; second <= 100'000; ++second)
    stats.addSample({.seconds = double(second)});
  EXPECT_LE(stats.history.size(), 400U);
  EXPECT_EQ(stats.history.back().seconds, 100'000);
  for (size_t i = 1; i < stats.history.size(); ++i)
    EXPECT_LT(stats.history[i].seconds - stats.history[i - 1].seconds, 2000);
}
