// A worker as its supervisor sees it: a forked process group that never
// outlives the supervisor, nor this object.

#pragma once

#include "fuzzers/worker/Worker.h"
#include "support/process/ChildProcess.h"

#include <csignal>
#include <poll.h>

namespace tosafuzz {

/// While it lives, a request to stop waits to be read instead of ending this
/// process, and a closed pipe or a file size limit is only a failed write.
class StopSignals {
public:
  StopSignals();
  StopSignals(const StopSignals &) = delete;
  ~StopSignals();

  /// Whether one came since the last call.
  bool take() const;

  int descriptor = -1;
  sigset_t previousMask;
};

class WorkerProcess {
public:
  static llvm::Expected<std::unique_ptr<WorkerProcess>>
  start(const CampaignOptions &options, WorkerPlan plan,
        const StopSignals &signals);
  WorkerProcess(const WorkerProcess &) = delete;
  ~WorkerProcess();

  void addDescriptors(std::vector<pollfd> &descriptors) const;

  struct Ending {
    enum class Cause : uint8_t { Finished, Killed, Failed };
    /// Killed is from outside; Failed is a fault of this tool.
    Cause cause = Cause::Finished;
    std::string description;
  };
  /// Reads what it printed, and ends it if it is stuck in our own code. Once
  /// this gives an ending, `channel` holds all that it ever sent.
  std::optional<Ending> checkOn();

  ChildProcess child;
  Channel channel;
  WorkerSlot &slot;
  /// The end of what it printed.
  std::string output;

private:
  WorkerProcess(ChildProcess started, Descriptor outputPipe, WorkerSlot &slot)
      : child(std::move(started)), channel(std::move(child.socket)), slot(slot),
        outputPipe(std::move(outputPipe)) {}

  Descriptor outputPipe;
  bool stuck = false;
  uint64_t lastHeartbeat = 0;
  double cpuAtHeartbeat = 0;
};

} // namespace tosafuzz
