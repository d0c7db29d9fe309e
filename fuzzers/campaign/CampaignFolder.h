// A campaign on disk; docs/fuzzing.md describes the folder. Each file is
// replaced whole, and in an order that lets the writer be killed at any moment.

#pragma once

#include "fuzzers/campaign/CoverageRecord.h"
#include "fuzzers/campaign/FindingSet.h"
#include "fuzzers/campaign/Runs.h"
#include "fuzzers/worker/TriageQueue.h"

#include "llvm/ADT/ScopeExit.h"

namespace tosafuzz {

inline constexpr int kCampaignFormatVersion = 1;

class CampaignFolder {
public:
  /// Creates the folder if need be, and locks it until this is destroyed.
  static llvm::Expected<CampaignFolder> open(llvm::StringRef path);
  /// For reading only. It must hold a campaign, which may be running.
  static llvm::Expected<CampaignFolder> read(llvm::StringRef path);

  std::string pathOf(llvm::StringRef name) const;
  /// The files of a sub-folder, which need not exist.
  std::vector<std::string> list(llvm::StringRef name) const;

  /// Smallest first, so that pruning keeps the small ones.
  std::vector<std::string> listCorpus() const;
  llvm::Error addEntry(llvm::StringRef bytes);
  void removeEntry(llvm::StringRef entryPath);
  std::string entryPath(llvm::StringRef bytes) const;
  /// Keeps a copy of a case that is damaged or that this tool failed on, and
  /// returns its path. Only the first few are kept, unless no other copy is
  /// left.
  llvm::Expected<std::string> setAside(llvm::StringRef bytes,
                                       bool isOnlyCopy = false) const;

  llvm::Error addWaiting(const WaitingFailure &failure, unsigned worker);
  void removeWaiting(uint64_t key);

  Runs runs() { return {pathOf("runs"), warnings}; }
  /// Sets `earlier` to the sum of those.
  void sumRuns();

  /// `earlier` and a run that is under way, as `stats.json` shows them.
  Stats totals(const Stats &run) const;
  /// Writes `state.json` and `stats.json`, and the hits of the findings.
  llvm::Error save(const Stats &run);

  /// Why the folder is no pass even without a new finding, if so: a finding
  /// cannot be read, or failures that `policy` may cover await triage.
  llvm::Error checkComplete(const FailOn &policy) const;

  std::string path;
  /// About damaged files, which were passed over.
  std::vector<std::string> warnings;
  Stats earlier;
  FindingSet findings;
  /// What `--baseline-opt` has and the compiler under test does not.
  FindingSet onlyInBaseline;
  size_t corpusEntries = 0;
  /// Every run of the campaign had block coverage. Otherwise entries were kept
  /// for what another compiler did with them, and none may be pruned.
  bool corpusIsMeasured = true;

  /// Identifies the compiler, and the build of this tool, that `memory` is of.
  std::string fingerprint;
  TriageMemory memory;
  CoverageRecord coverage;
  struct Waiting {
    WaitingFailure failure;
    /// The worker that is to triage it.
    unsigned worker = 0;
  };
  std::map<uint64_t, Waiting> waiting;
  /// The hits of keys that have no signature yet.
  std::map<uint64_t, uint64_t> waitingHits;

private:
  llvm::Error lock();
  llvm::Error checkFormat() const;
  void load();
  void loadWaiting();
  std::string waitingPath(const WaitingFailure &failure) const;

  std::optional<llvm::scope_exit<std::function<void()>>> unlock;
};

} // namespace tosafuzz
