// A worker's side of its supervisor: what it reports, what it hears of the
// other workers, and when it has to end.

#pragma once

#include "fuzzers/worker/Channel.h"
#include "fuzzers/worker/Meter.h"
#include "fuzzers/worker/Tally.h"
#include "fuzzers/worker/Worker.h"

namespace tosafuzz {

/// What CPU time went into. `stats.json` has the sums.
enum class Purpose : uint8_t { Fresh, Restarts, Triage };

class SupervisorLink {
public:
  SupervisorLink(Channel &channel, WorkerSlot &slot, bool fixedWeights)
      : channel(channel), slot(slot), meter(fixedWeights) {}

  /// To be called before each job. It reports now and then, passes on what the
  /// others have found, and ends the process when the supervisor says so.
  void poll();
  /// Sends the counts since the last report.
  void report();
  [[noreturn]] void finish();

  /// Leaves a copy of the case in hand where the supervisor finds it, should
  /// this process end. `key` is that of a failure in triage.
  void hold(llvm::StringRef bytes, std::optional<uint64_t> key = {});

  /// Puts the CPU time since the last call down to `purpose`, and returns what
  /// it counts as for the scheduler. A fresh case's time is also its oracle's.
  double charge(Purpose purpose, const Case *testCase = nullptr);

  /// Gets each message from the other workers.
  std::function<void(Message &)> onMessage;
  /// Called once, before the last counts are sent.
  std::function<void()> onFinish;

  Channel &channel;
  WorkerSlot &slot;
  Meter meter;
  Tally tally;
  Progress progress;

private:
  double lastReport = 0;
};

} // namespace tosafuzz
