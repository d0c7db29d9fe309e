// The blocks that a campaign has reached, over all its workers and runs.

#pragma once

#include "compiler/coverage/Coverage.h"
#include "reports/store/Stats.h"

#include <set>

namespace tosafuzz {

/// What there is to reach in this program.
struct CoverageMap {
  std::string note;
  std::vector<Coverage::Function> functions;
  std::vector<std::string> patterns;
};

CoverageMap mapOf(const Coverage &coverage);

struct CoverageRecord {
  /// A hash of the functions. Block numbers mean nothing under another.
  uint64_t layout = 0;
  std::set<uint32_t> reached;
  std::optional<CoverageMap> map;

  /// Forgets the blocks if they were numbered for another program.
  void setMap(CoverageMap current);
  /// Sets the coverage and the lists of what was not reached, given a map.
  void describe(Stats &stats) const;
};

} // namespace tosafuzz
