#include "support/process/Launch.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <csignal>
#include <fstream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>

namespace tosafuzz {
namespace {

/// Gives a pipe on a system without terminals.
Pipe openTerminal() {
  constexpr int kFlags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Descriptor ours(posix_openpt(kFlags));
  if (!ours.isOpen() || unlockpt(ours.get()) != 0)
    return Pipe::create();
  const char *name = ptsname(ours.get());
  Descriptor theirs(name ? open(name, kFlags) : -1);
  termios mode{};
  if (tcgetattr(theirs.get(), &mode) != 0)
    return Pipe::create();
  cfmakeraw(&mode);
  tcsetattr(theirs.get(), TCSANOW, &mode);
  return {std::move(ours), std::move(theirs)};
}

std::vector<std::string> environmentWith(llvm::ArrayRef<std::string> changes) {
  std::vector<std::string> variables = changes.vec();
  for (char **inherited = environ; *inherited; ++inherited)
    if (llvm::none_of(changes, [&](llvm::StringRef change) {
          return llvm::StringRef(*inherited)
              .starts_with(change.take_front(change.find('=') + 1));
        }))
      variables.emplace_back(*inherited);
  return variables;
}

/// RLIMIT_NPROC counts every thread of the user, not only the program's. So the
/// limit is what the machine has now, and a generous number more.
rlim_t threadLimit(unsigned processes) {
  constexpr rlim_t kThreadsPerProcess = 16;
  rlim_t existing = 0;
  std::ifstream load("/proc/loadavg");
  // "0.20 0.18 0.12 1/80 11206" says that there are 80.
  if (processes == 0 || !(load.ignore(256, '/') >> existing))
    return RLIM_INFINITY;
  return existing + kThreadsPerProcess * processes;
}

rlim_t cpuLimitFor(double timeoutSeconds) {
  return std::ceil(std::min(timeoutSeconds, 1e9)) + 1;
}

struct KernelLimit {
  int resource;
  rlim_t value;
};

std::vector<KernelLimit> kernelLimitsFor(const ProcessOptions &options) {
  auto orNone = [](uint64_t limit) { return limit ? limit : RLIM_INFINITY; };
  const ProcessLimits &limits = options.limits;
  // RLIMIT_AS would also count libraries, and address space that runtimes only
  // reserve.
  return {
      {RLIMIT_DATA, orNone(limits.allowReservations ? 0 : limits.memoryBytes)},
      {RLIMIT_FSIZE, orNone(limits.fileBytes)},
      {RLIMIT_NPROC, threadLimit(limits.processes)},
      {RLIMIT_CPU, cpuLimitFor(options.timeoutSeconds)},
      {RLIMIT_CORE, 0}};
}

/// All that the child needs between `vfork` and `exec`, where it must not
/// allocate.
struct Plan {
  std::vector<char *> arguments;
  std::vector<char *> environment;
  std::array<int, 3> streams;
  std::vector<KernelLimit> limits;
  /// The child shares our memory, and leaves here why `exec` failed.
  volatile int error = 0;
};

[[noreturn]] void execute(Plan &plan) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 0; number < 3; ++number)
    dup2(plan.streams[number], number);
  // Only the soft limit is lowered, so a script that knows better can raise it
  // with `ulimit`.
  for (KernelLimit wanted : plan.limits)
    if (rlimit limit{}; getrlimit(wanted.resource, &limit) == 0) {
      limit.rlim_cur = std::min(limit.rlim_cur, wanted.value);
      setrlimit(wanted.resource, &limit);
    }
  resetSignals();
  execvpe(plan.arguments.front(), plan.arguments.data(),
          plan.environment.data());
  plan.error = errno;
  _exit(127);
}

/// Unlike that of `fork`, the cost of `vfork` does not grow with this process.
/// `posix_spawn` cannot set limits before the program starts.
[[gnu::noinline]] pid_t start(Plan &plan) {
  pid_t pid = vfork(); // NOLINT(bugprone-unsafe-functions): see above.
  if (pid == 0)
    execute(plan);
  return pid;
}

} // namespace

Descriptor fileHolding(llvm::StringRef bytes) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  for (size_t done = 0; done < bytes.size();) {
    ssize_t count =
        pwrite(file.get(), bytes.data() + done, bytes.size() - done, done);
    if (count <= 0)
      return Descriptor();
    done += count;
  }
  return file;
}

llvm::ErrorOr<Streams> Streams::open(const ProcessOptions &options) {
  Streams streams{fileHolding(options.input),
                  options.terminal ? openTerminal() : Pipe::create(),
                  Pipe::create()};
  if (llvm::is_contained(streams.numbers(), -1))
    return llvm::errnoAsErrorCode();
  return streams;
}

Launched Streams::handTo(int pid) {
  return {pid, std::move(output.readEnd), std::move(errors.readEnd)};
}

void limitCpuTime(int pid, double timeoutSeconds) {
  if (rlimit limit{}; prlimit(pid, RLIMIT_CPU, nullptr, &limit) == 0) {
    limit.rlim_cur = std::min(limit.rlim_cur, cpuLimitFor(timeoutSeconds));
    prlimit(pid, RLIMIT_CPU, &limit, nullptr);
  }
}

llvm::ErrorOr<int> startWith(llvm::ArrayRef<std::string> arguments,
                             const ProcessOptions &options,
                             std::array<int, 3> streams) {
  std::vector<std::string> environment = environmentWith(options.environment);
  Plan plan{pointersTo(arguments), pointersTo(environment), streams,
            kernelLimitsFor(options)};
  pid_t pid = start(plan);
  if (pid < 0)
    return llvm::errnoAsErrorCode();
  if (plan.error != 0) {
    waitpid(pid, nullptr, 0);
    return std::error_code(plan.error, std::generic_category());
  }
  // If the machine runs out of memory after all, the kernel kills this first.
  std::ofstream("/proc/" + std::to_string(pid) + "/oom_score_adj") << 1000;
  return pid;
}

llvm::ErrorOr<Launched> launch(llvm::ArrayRef<std::string> arguments,
                               const ProcessOptions &options) {
  llvm::ErrorOr<Streams> streams = Streams::open(options);
  if (!streams)
    return streams.getError();
  llvm::ErrorOr<int> pid = startWith(arguments, options, streams->numbers());
  if (!pid)
    return pid.getError();
  return streams->handTo(*pid);
}

} // namespace tosafuzz
