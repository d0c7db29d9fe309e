// Puts what the workers of one run report into the campaign's folder.

#pragma once

#include "fuzzers/campaign/Campaign.h"
#include "fuzzers/campaign/CampaignFolder.h"
#include "fuzzers/campaign/Display.h"
#include "fuzzers/worker/Channel.h"

namespace tosafuzz {

class Recorder {
public:
  Recorder(CampaignFolder &folder, Compiler &compiler,
           const CampaignOptions &options, Display &display);

  /// Brings the folder up to date with the compiler and the known findings.
  llvm::Error open();

  llvm::Error record(const CoverageMap &map, unsigned worker);
  llvm::Error record(const Progress &progress, unsigned worker);
  llvm::Error record(const NewEntry &entry, unsigned worker);
  llvm::Error record(const DeadEntry &entry, unsigned worker);
  llvm::Error record(const WaitingFailure &failure, unsigned worker);
  llvm::Error record(const Resolution &resolution, unsigned worker);
  llvm::Error record(const SetupFailure &failure, unsigned worker);

  /// Whether this run has the compiler that a waiting failure was met in.
  bool canTriage(const WaitingFailure &failure) const;

  /// Writes the counts. A finding, an entry or a failure is written at once.
  llvm::Error save();

  /// The counts of this run, and the cases of each worker.
  Stats run;
  std::vector<uint64_t> casesOf;
  /// In `run.seconds`.
  double lastDiscovery = 0;
  /// This run has met a finding that the policy fails on.
  bool failed = false;

private:
  void warnOfOtherCompilers();
  llvm::Error markKnown();
  void countHits(uint64_t key, uint64_t count);

  CampaignFolder &folder;
  Compiler &compiler;
  const CampaignOptions &options;
  Display &display;
  bool earlierRanExternal;
  /// Unique among all campaigns, and sorts by time.
  std::string runName;
};

} // namespace tosafuzz
