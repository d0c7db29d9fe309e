// What a worker does with a failing case: it counts it, queues it if its key is
// new, and triages it when there is time.

#pragma once

#include "fuzzers/worker/CorpusReplay.h"
#include "fuzzers/worker/WorkerCompilers.h"

namespace tosafuzz {

class FailureHandler {
public:
  FailureHandler(SupervisorLink &link, WorkerCompilers &compilers,
                 Explorer &explorer, TriageQueue &queue)
      : link(link), compilers(compilers), explorer(explorer), queue(queue) {}

  /// Counts and queues a failure. Returns the node that is probably at fault.
  const Node *add(const Prepared &prepared, const Failure &failure,
                  bool onBaseline);

  void triage(const WaitingFailure &failure);

  /// Whether the failures with new keys need all of the time that is left.
  bool needs(double secondsLeft) const;

  /// How many of the failures so far had a new key.
  uint64_t newKeys = 0;

private:
  SupervisorLink &link;
  WorkerCompilers &compilers;
  Explorer &explorer;
  TriageQueue &queue;
  /// The wall time that triage has taken, and on how many failures.
  double triageSeconds = 0;
  double longestTriage = 0;
  unsigned triaged = 0;
};

} // namespace tosafuzz
