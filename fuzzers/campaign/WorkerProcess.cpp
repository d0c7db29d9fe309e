#include "fuzzers/campaign/WorkerProcess.h"

#include "support/process/Usage.h"

#include "llvm/Support/Errno.h"

#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <unistd.h>

namespace tosafuzz {

static constexpr int kStopSignals[] = {SIGINT, SIGTERM, SIGHUP};
static constexpr size_t kKeptOutput = 4000;
/// A worker's own CPU time between two jobs. The compiler's is not in it.
static constexpr double kStuckSeconds = 60;

StopSignals::StopSignals() {
  sigset_t mask;
  sigemptyset(&mask);
  for (int number : kStopSignals)
    sigaddset(&mask, number);
  // Under nohup.
  struct sigaction hangUp = {};
  if (sigaction(SIGHUP, nullptr, &hangUp) == 0 && hangUp.sa_handler == SIG_IGN)
    sigdelset(&mask, SIGHUP);
  sigaddset(&mask, SIGPIPE);
  sigaddset(&mask, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &mask, &previousMask);
  descriptor = signalfd(-1, &mask, SFD_NONBLOCK | SFD_CLOEXEC);
}

StopSignals::~StopSignals() {
  take();
  close(descriptor);
  sigprocmask(SIG_SETMASK, &previousMask, nullptr);
}

bool StopSignals::take() const {
  bool asked = false;
  signalfd_siginfo info{};
  while (read(descriptor, &info, sizeof(info)) > 0)
    asked |= llvm::is_contained(kStopSignals, int(info.ssi_signo));
  return asked;
}

/// A batch system signals every process, but the supervisor says when to stop.
/// A handler, unlike an ignored signal, does not pass on to programs.
static void overlookStopSignals(const StopSignals &signals) {
  struct sigaction action = {};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  for (int number : kStopSignals)
    sigaction(number, &action, nullptr);
  sigprocmask(SIG_SETMASK, &signals.previousMask, nullptr);
}

llvm::Expected<std::unique_ptr<WorkerProcess>>
WorkerProcess::start(const CampaignOptions &options, WorkerPlan plan,
                     const StopSignals &signals) {
  Pipe output = Pipe::create();
  void *memory = mmap(nullptr, sizeof(WorkerSlot), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED || !output.readEnd.isOpen())
    return llvm::createStringError("cannot start a worker: " +
                                   llvm::sys::StrError());
  WorkerSlot &slot = *new (memory) WorkerSlot;
  // In a group of its own, Ctrl-C cannot pass for a crash of the compiler.
  llvm::Expected<ChildProcess> child = ChildProcess::fork(
      [&](Socket &supervisor) {
        overlookStopSignals(signals);
        Channel channel(std::move(supervisor));
        runWorker(options, std::move(plan), channel, slot);
      },
      {.output = output.writeEnd.get(),
       .errors = output.writeEnd.get(),
       .whenParentEnds = ChildProcess::WhenParentEnds::KillGroup});
  if (!child)
    return child.takeError();
  fcntl(output.readEnd.get(), F_SETFL, O_NONBLOCK);
  return std::unique_ptr<WorkerProcess>(
      new WorkerProcess(std::move(*child), std::move(output.readEnd), slot));
}

WorkerProcess::~WorkerProcess() {
  child.stop();
  munmap(&slot, sizeof(WorkerSlot));
}

void WorkerProcess::addDescriptors(std::vector<pollfd> &descriptors) const {
  descriptors.push_back({channel.descriptor(), POLLIN});
  descriptors.push_back({outputPipe.get(), POLLIN});
}

std::optional<WorkerProcess::Ending> WorkerProcess::checkOn() {
  std::optional<ExitStatus> ended = child.peekExit();

  char buffer[1 << 16];
  if (ssize_t size = read(outputPipe.get(), buffer, sizeof(buffer)); size > 0)
    output.append(buffer, size);
  output.erase(0, output.size() - std::min(output.size(), kKeptOutput));

  using Cause = Ending::Cause;
  if (!ended) {
    double cpu = ownCpuSeconds(child.pid());
    if (std::exchange(lastHeartbeat, slot.heartbeat) != slot.heartbeat)
      cpuAtHeartbeat = cpu;
    stuck |= cpu > cpuAtHeartbeat + kStuckSeconds;
    if (stuck)
      child.sendSignal(SIGKILL);
    return std::nullopt;
  }
  if (stuck)
    return Ending{Cause::Failed, "got stuck"};
  if (ended->signal == 0)
    return Ending{slot.finished ? Cause::Finished : Cause::Failed,
                  "exited with status " + std::to_string(ended->code)};
  return Ending{ended->signal == SIGKILL ? Cause::Killed : Cause::Failed,
                std::string("ended by a signal (") + strsignal(ended->signal) +
                    ")"};
}

} // namespace tosafuzz
