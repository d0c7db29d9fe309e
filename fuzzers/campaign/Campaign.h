// A fuzzing campaign: workers that search, and a supervisor that outlives them
// and keeps what they find.

#pragma once

#include "fuzzers/campaign/FailOn.h"
#include "fuzzers/search/Explorer.h"

#include "reports/store/Regressions.h"
#include <set>

namespace tosafuzz {

class CampaignFolder;

struct CampaignOptions {
  SearchOptions search;
  CompilerOptions compiler;
  /// If set, only what this compiler does not have is a finding.
  std::optional<CompilerOptions> baseline;

  /// It ends at whichever comes first. With `runs`, costs are fixed weights
  /// rather than measured times, so that one job repeats exactly.
  std::optional<double> seconds;
  std::optional<uint64_t> runs;
  bool stopAtFirst = false;
  unsigned jobs = 1;
  uint64_t seed = 0;

  /// A folder of stored cases to open with, or empty.
  std::string seeds;
  KnownBugs known;
  FailOn policy;
};

struct CampaignResult {
  /// The counts of this run alone.
  Stats stats;
  bool interrupted = false;
};

/// Runs until a limit is reached or SIGINT, SIGTERM or SIGHUP arrives, and
/// prints its status. `compiler` is the one that the options name. It forks, so
/// no other thread may be running.
llvm::Expected<CampaignResult> runCampaign(CampaignFolder &folder,
                                           Compiler &compiler,
                                           const CampaignOptions &options);

} // namespace tosafuzz
