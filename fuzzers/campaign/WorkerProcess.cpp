#include "fuzzers/campaign/WorkerProcess.h"

#include "support/process/Usage.h"

#include "llvm/Support/Errno.h"

#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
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

static void handle(int number, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

/// Cuts a new worker loose from the terminal and from its supervisor's files.
/// Returns the new number of `socket`.
static int detach(int supervisor, int socket, int outputPipe,
                  const StopSignals &signals) {
  // In a group of its own, Ctrl-C cannot pass for a crash of the compiler.
  setpgid(0, 0);
  // A batch system signals every process, but the supervisor says when to stop.
  for (int number : kStopSignals)
    handle(number, [](int) {});
  handle(SIGRTMIN, [](int) { kill(0, SIGKILL); });
  prctl(PR_SET_PDEATHSIG, SIGRTMIN);
  if (getppid() != supervisor)
    std::_Exit(1);
  sigprocmask(SIG_SETMASK, &signals.previousMask, nullptr);

  constexpr int kSocket = 3;
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(outputPipe, STDOUT_FILENO);
  dup2(outputPipe, STDERR_FILENO);
  dup3(socket, kSocket, O_CLOEXEC);
  closefrom(kSocket + 1);
  return kSocket;
}

llvm::Expected<std::unique_ptr<WorkerProcess>>
WorkerProcess::start(const CampaignOptions &options, WorkerPlan plan,
                     const StopSignals &signals) {
  auto failure = [] {
    return llvm::createStringError("cannot start a worker: " +
                                   llvm::sys::StrError());
  };
  int sockets[2];
  int pipes[2];
  void *memory = mmap(nullptr, sizeof(WorkerSlot), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0 ||
      pipe2(pipes, O_CLOEXEC) != 0)
    return failure();
  WorkerSlot &slot = *new (memory) WorkerSlot;
  int supervisor = getpid();
  int pid = fork();
  if (pid < 0)
    return failure();
  if (pid == 0) {
    Channel channel(detach(supervisor, sockets[1], pipes[1], signals));
    runWorker(options, std::move(plan), channel, slot);
  }
  setpgid(pid, pid);
  close(sockets[1]);
  close(pipes[1]);
  fcntl(pipes[0], F_SETFL, O_NONBLOCK);
  return std::unique_ptr<WorkerProcess>(
      new WorkerProcess(pid, sockets[0], pipes[0], slot));
}

WorkerProcess::~WorkerProcess() {
  // The worker is reaped only now, so the group's number is still ours.
  kill(-pid, SIGKILL);
  llvm::sys::RetryAfterSignal(-1, waitpid, pid, nullptr, 0);
  close(outputPipe);
  munmap(&slot, sizeof(WorkerSlot));
}

void WorkerProcess::addDescriptors(std::vector<pollfd> &descriptors) const {
  descriptors.push_back({channel.descriptor(), POLLIN});
  descriptors.push_back({outputPipe, POLLIN});
}

std::optional<WorkerProcess::Ending> WorkerProcess::checkOn() {
  siginfo_t info{};
  waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT);

  char buffer[1 << 16];
  if (ssize_t size = read(outputPipe, buffer, sizeof(buffer)); size > 0)
    output.append(buffer, size);
  output.erase(0, output.size() - std::min(output.size(), kKeptOutput));

  using Cause = Ending::Cause;
  if (info.si_pid == 0) {
    double cpu = ownCpuSeconds(pid);
    if (std::exchange(lastHeartbeat, slot.heartbeat) != slot.heartbeat)
      cpuAtHeartbeat = cpu;
    else if (cpu > cpuAtHeartbeat + kStuckSeconds)
      stuck = kill(pid, SIGKILL) == 0;
    return std::nullopt;
  }
  if (stuck)
    return Ending{Cause::Failed, "got stuck"};
  if (info.si_code == CLD_EXITED)
    return Ending{slot.finished ? Cause::Finished : Cause::Failed,
                  "exited with status " + std::to_string(info.si_status)};
  return Ending{info.si_status == SIGKILL ? Cause::Killed : Cause::Failed,
                std::string("ended by a signal (") + strsignal(info.si_status) +
                    ")"};
}

} // namespace tosafuzz
