#include "support/process/ChildProcess.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <cstring>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace tosafuzz {
namespace {

using WhenParentEnds = ChildProcess::WhenParentEnds;

constexpr int kSocketNumber = 3;

/// A parent can leave SIGCHLD ignored for us. The kernel would then discard
/// the exit status of our children.
void keepExitStatuses() {
  struct sigaction action{};
  if (sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
    std::signal(SIGCHLD, SIG_DFL);
}

void signalWhenParentEnds(pid_t parent, int signal) {
  prctl(PR_SET_PDEATHSIG, signal);
  if (getppid() != parent)
    _exit(1);
}

/// All signals are blocked when this is called. `mask` is the parent's own.
void tieToParent(pid_t parent, WhenParentEnds whenParentEnds, sigset_t mask) {
  switch (whenParentEnds) {
  case WhenParentEnds::Kill:
    signalWhenParentEnds(parent, SIGKILL);
    break;
  case WhenParentEnds::KillGroup:
    if (setpgid(0, 0) != 0)
      _exit(1);
    std::signal(SIGRTMIN, [](int) { kill(0, SIGKILL); });
    sigdelset(&mask, SIGRTMIN);
    signalWhenParentEnds(parent, SIGRTMIN);
    break;
  case WhenParentEnds::CleanUp:
    setsid();
    // Under another name, `killall -9 tosafuzz` spares it.
    prctl(PR_SET_NAME, "cleanup-helper");
    return;
  }
  sigprocmask(SIG_SETMASK, &mask, nullptr);
}

/// Makes `sources[n]` descriptor n, and closes all others.
void keepOnly(std::array<int, kSocketNumber + 1> sources) {
  // A source may itself be a low number, so each is first copied out of the
  // way.
  for (int &source : sources)
    source = fcntl(source < 0 ? open("/dev/null", O_RDWR) : source, F_DUPFD,
                   kSocketNumber + 1);
  for (int number = 0; number <= kSocketNumber; ++number)
    if (sources[number] >= 0)
      dup3(sources[number], number, number == kSocketNumber ? O_CLOEXEC : 0);
  closefrom(kSocketNumber + 1);
}

} // namespace

ExitStatus ExitStatus::fromWait(int status) {
  return WIFEXITED(status) ? ExitStatus{.code = WEXITSTATUS(status)}
                           : ExitStatus{.signal = WTERMSIG(status)};
}

std::string ExitStatus::describe() const {
  if (signal == 0)
    return "exit status " + std::to_string(code);
  return "signal " + std::to_string(signal) + " (" + strsignal(signal) + ")";
}

bool isSentFromOutside(int signal) {
  return llvm::is_contained(
      {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}, signal);
}

void resetSignals() {
  struct sigaction action{};
  action.sa_handler = SIG_DFL;
  for (int signal = 1; signal < NSIG; ++signal)
    sigaction(signal, &action, nullptr);
  sigprocmask(SIG_SETMASK, &action.sa_mask, nullptr);
}

std::vector<char *> pointersTo(llvm::ArrayRef<std::string> words) {
  std::vector<char *> pointers;
  for (const std::string &word : words)
    pointers.push_back(const_cast<char *>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

llvm::Expected<ChildProcess>
ChildProcess::fork(llvm::function_ref<void(Socket &)> body,
                   const Options &options) {
  keepExitStatuses();
  auto [ours, theirs] = Socket::connectedPair();
  if (!ours.isOpen())
    return llvm::createStringError("cannot start a process: " +
                                   llvm::sys::StrError());
  sigset_t all;
  sigset_t mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &mask);
  pid_t parent = getpid();
  pid_t pid = ::fork();
  if (pid == 0) {
    tieToParent(parent, options.whenParentEnds, mask);
    keepOnly({options.input, options.output, options.errors, theirs.get()});
    Socket socket(kSocketNumber);
    body(socket);
    _exit(0);
  }
  int error = errno;
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  if (pid < 0)
    return llvm::createStringError("cannot start a process: " +
                                   llvm::sys::StrError(error));
  // The group has to exist before `stop`, whichever process runs first.
  if (options.whenParentEnds == WhenParentEnds::KillGroup)
    setpgid(pid, pid);
  return ChildProcess(pid, std::move(ours), options.whenParentEnds);
}

llvm::Expected<ChildProcess>
ChildProcess::spawn(llvm::ArrayRef<std::string> arguments,
                    const Options &options) {
  std::vector<char *> words = pointersTo(arguments);
  llvm::Expected<ChildProcess> child = fork(
      [&](Socket &parent) {
        resetSignals();
        execvp(words.front(), words.data());
        parent.send(llvm::sys::StrError());
      },
      options);
  // A successful exec closes the socket without a message.
  if (std::string why; child && child->socket.receive(why))
    return llvm::createStringError("cannot run '" + arguments.front() +
                                   "': " + why);
  return child;
}

int ChildProcess::forkSibling(int parent) {
  // The C library has no wrapper for this.
  auto pid = static_cast<int>(
      syscall(SYS_clone, CLONE_PARENT | SIGCHLD, nullptr, nullptr, nullptr, 0));
  if (pid == 0)
    signalWhenParentEnds(parent, SIGKILL);
  return pid;
}

ChildProcess &ChildProcess::operator=(ChildProcess &&other) noexcept {
  std::swap(socket, other.socket);
  std::swap(id, other.id);
  std::swap(whenParentEnds, other.whenParentEnds);
  return *this;
}

void ChildProcess::sendSignal(int signal) const {
  if (exists())
    kill(id, signal);
}

std::optional<ExitStatus> ChildProcess::peekExit() const {
  siginfo_t info{};
  if (!exists() || waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
    return ExitStatus();
  if (info.si_pid == 0)
    return std::nullopt;
  return info.si_code == CLD_EXITED ? ExitStatus{.code = info.si_status}
                                    : ExitStatus{.signal = info.si_status};
}

ExitStatus ChildProcess::wait() {
  int status = 0;
  if (!exists() || llvm::sys::RetryAfterSignal(
                       -1, waitpid, std::exchange(id, -1), &status, 0) < 0)
    return {};
  return ExitStatus::fromWait(status);
}

ExitStatus ChildProcess::stop() {
  if (exists() && whenParentEnds != WhenParentEnds::CleanUp)
    kill(whenParentEnds == WhenParentEnds::KillGroup ? -id : id, SIGKILL);
  socket = Socket();
  return wait();
}

} // namespace tosafuzz
