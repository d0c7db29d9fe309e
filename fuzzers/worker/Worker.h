// One process of a campaign. It runs libFuzzer, triages what fails, and tells
// its supervisor everything.

#pragma once

#include "fuzzers/campaign/Campaign.h"
#include "fuzzers/worker/Channel.h"

#include <atomic>

namespace tosafuzz {

/// Memory that a worker shares with its supervisor, who reads the case only
/// once the worker has died.
struct WorkerSlot {
  std::atomic<bool> stop = false;
  std::atomic<bool> finished = false;
  /// Advances with every job, to tell a stuck worker from a busy one.
  std::atomic<uint64_t> heartbeat = 0;
  /// The case in hand, and its key if it is in triage.
  std::optional<uint64_t> key;
  /// It failed in this way, and the supervisor has not been told yet.
  std::optional<Kind> unreported;
  size_t size = 0;
  char bytes[kMaxCaseBytes];
};

struct WorkerPlan {
  unsigned index = 0;
  uint64_t seed = 0;
  std::optional<uint64_t> runs;
  /// By `wallSeconds`. After it, the worker only triages what has a new key.
  std::optional<double> deadline;
  bool sweep = true;
  /// It may have corpus entries removed that add nothing.
  bool prunes = false;
  /// The corpus files to replay, in the order that decides which are pruned.
  std::vector<std::string> corpus;
  TriageMemory memory;
  /// The failures that this worker is to triage, and the keys of the others'.
  std::vector<WaitingFailure> waiting;
  std::vector<uint64_t> claimed;
};

[[noreturn]] void runWorker(const CampaignOptions &options, WorkerPlan plan,
                            Channel &channel, WorkerSlot &slot);

} // namespace tosafuzz
