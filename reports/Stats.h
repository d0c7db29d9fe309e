// The figures of a campaign, as `stats.json` holds them.

#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <string>
#include <vector>

namespace tosafuzz {

struct Stats {
  using Counts = std::map<std::string, uint64_t>;

  double seconds = 0;
  double cpuSeconds = 0;
  /// By oracle, and by verdict.
  Counts cases;
  Counts verdicts;
  /// Cases whose values were compared; their elements; and the tight ones.
  uint64_t comparedCases = 0;
  uint64_t comparedElements = 0;
  uint64_t tightElements = 0;

  struct FileCoverage {
    uint64_t hit = 0;
    uint64_t total = 0;
  };
  /// By source file.
  std::map<std::string, FileCoverage> coverage;
  std::vector<std::string> unreachedFunctions;
  std::vector<std::string> unreachedPatterns;

  struct RowCounts {
    uint64_t tried = 0;
    uint64_t tight = 0;
    uint64_t failing = 0;
    uint64_t notLowerable = 0;
  };
  /// By operator, then by row, as toString(Op, Row) spells it.
  std::map<std::string, std::map<std::string, RowCounts>> rows;

  struct RuleCounts {
    uint64_t tried = 0;
    uint64_t refused = 0;
  };
  std::map<std::string, RuleCounts> rules;

  struct Sample {
    double seconds = 0;
    uint64_t blocks = 0;
    uint64_t findings = 0;
  };
  /// Thinned as it grows.
  std::vector<Sample> history;
};

llvm::Expected<Stats> readStats(llvm::StringRef campaignFolder);
llvm::Error writeStats(llvm::StringRef campaignFolder, const Stats &stats);

} // namespace tosafuzz
