#include "support/process/Monitor.h"

#include "support/process/Usage.h"

#include "llvm/Support/FormatVariadic.h"

#include <csignal>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

namespace tosafuzz {
namespace {

using End = ProcessResult::End;

constexpr double kWallPerCpuSecond = 3;
/// However short the limit, a loaded machine needs time to start a program.
constexpr double kStartSeconds = 2;
/// How often CPU time, memory and the number of processes are polled.
constexpr int kPollMilliseconds = 20;
/// How long a filter such as `> >(tee log)` may be silent after the program has
/// ended, before it is taken for a leftover that only holds the stream open.
constexpr double kLingerSeconds = 0.1;

/// Appends what can be read at once, and closes the stream at its end.
void readFrom(Descriptor &stream, std::string &text) {
  std::array<char, 1 << 16> buffer;
  ssize_t count = read(stream.get(), buffer.data(), buffer.size());
  if (count > 0)
    text.append(buffer.data(), count);
  else
    stream = Descriptor();
}

/// Becomes readable when a child ends.
Descriptor watchChildren() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  return Descriptor(signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
}

/// Whether `program` has ended. It stays a zombie, so that its group's number
/// is not reused. Orphans that have ended are waited for on the way.
bool hasEnded(pid_t program) {
  while (true) {
    siginfo_t info{};
    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        info.si_pid == program)
      return true;
    if (info.si_pid == 0)
      return false;
    waitpid(info.si_pid, nullptr, 0);
  }
}

/// Kills one generation at a time: the children of those killed become ours.
/// The id of a child cannot pass to a stranger before we have waited for it.
void killOrphans(int spared) {
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    std::vector<int> killed;
    for (int orphan : childrenOf(getpid())) {
      if (orphan == spared)
        continue;
      kill(-orphan, SIGKILL);
      if (kill(orphan, SIGKILL) == 0)
        killed.push_back(orphan);
    }
    if (killed.empty())
      return;
    for (int orphan : killed)
      waitpid(orphan, nullptr, 0);
  }
}

class Monitor {
public:
  Monitor(Launched program, const ProcessOptions &options, int owner,
          int spared)
      : program(std::move(program)), options(options), owner(owner),
        spared(spared) {}

  ProcessResult run() {
    std::string brokenLimit = collectOutput();
    kill(-program.pid, SIGKILL);
    kill(program.pid, SIGKILL);
    int status = 0;
    rusage usage{};
    wait4(program.pid, &status, 0, &usage);
    killOrphans(spared);

    describeEnd(ExitStatus::fromWait(status));
    if (brokenLimit.empty() && result.end != End::Failed &&
        !result.succeeded() && cameNearMemoryLimit(usage))
      brokenLimit = outOfMemory();
    if (!brokenLimit.empty()) {
      result.end = End::Hung;
      result.ending = brokenLimit;
    }
    return std::move(result);
  }

private:
  /// Returns when the program ends, or else says which limit it broke.
  std::string collectOutput() {
    Descriptor childEnded = watchChildren();
    double patience = patienceFor(options.timeoutSeconds);
    double start = wallSeconds();
    double lastEvent = start;
    double lastPoll = start;
    while (true) {
      bool ended = hasEnded(program.pid);
      if (ended && !program.output.isOpen() && !program.errors.isOpen())
        return "";
      std::array<pollfd, 4> events{{{program.output.get(), POLLIN},
                                    {program.errors.get(), POLLIN},
                                    {childEnded.get(), POLLIN},
                                    {owner, POLLIN}}};
      int ready = poll(events.data(), events.size(), kPollMilliseconds);
      if (events[0].revents != 0) {
        readFrom(program.output, result.out);
        cpuAtLastOutput.reset();
      }
      if (events[1].revents != 0)
        readFrom(program.errors, result.err);
      if (std::string signals; events[2].revents != 0)
        readFrom(childEnded, signals);
      if (events[3].revents != 0)
        return "tosafuzz has ended";
      if (result.err.size() > kMaxErrorBytes)
        result.err.erase(kMaxErrorBytes / 4, kMaxErrorBytes / 2);

      double now = wallSeconds();
      if (ready > 0)
        lastEvent = now;
      bool late = now - start > patience;
      if (ended && (late || now - lastEvent > kLingerSeconds))
        return "";
      if (late)
        return llvm::formatv("no answer within {0} s", patience);
      if (result.out.size() > kMaxOutputStreamBytes)
        return llvm::formatv("more than {0} MiB of output",
                             kMaxOutputStreamBytes >> 20);
      if (now - lastPoll < kPollMilliseconds * 1e-3)
        continue;
      lastPoll = now;
      if (std::string broken = pollLimits(); !broken.empty())
        return broken;
    }
  }

  std::string pollLimits() {
    const ProcessLimits &limits = options.limits;
    std::vector<int> tree = descendantsOf(getpid());
    llvm::erase(tree, spared);
    // Not every kernel lists a process's children.
    if (tree.empty())
      tree.push_back(program.pid);
    if (limits.processes != 0 && tree.size() > limits.processes)
      return llvm::formatv("more than {0} processes", limits.processes);
    if (limits.memoryBytes != 0 && useMoreMemoryThan(tree, limits.memoryBytes))
      return outOfMemory();
    if (isRepeating())
      return "one line of standard error, printed without end";
    // The kernel's own limit counts in whole seconds, and a program may catch
    // its signal.
    double longest = 0;
    for (int pid : tree)
      longest = std::max(longest, ownCpuSeconds(pid));
    if (longest > options.timeoutSeconds)
      return outOfTime(options.timeoutSeconds);
    cpuAtLastOutput = cpuAtLastOutput.value_or(longest);
    if (options.silenceSeconds != 0 &&
        longest > *cpuAtLastOutput + options.silenceSeconds)
      return outOfTime(options.silenceSeconds);
    return "";
  }

  /// Whether a program has printed one line more often than its input could
  /// account for. A build without assertions does so when it runs past an
  /// `llvm_unreachable`, and the flood makes waiting for it dear.
  bool isRepeating() const {
    size_t most =
        500 + (options.silenceSeconds != 0 ? 0 : options.input.size());
    llvm::StringRef rest = llvm::StringRef(result.err).rsplit('\n').first;
    llvm::StringRef line = rest.substr(rest.rfind('\n'));
    if (options.input.empty() || line.size() < 2)
      return false;
    size_t count = 0;
    while (count <= most && rest.consume_back(line))
      ++count;
    return count > most;
  }

  std::string outOfMemory() const {
    return llvm::formatv("out of memory, past {0} MiB",
                         options.limits.memoryBytes >> 20);
  }

  /// The kernel's limit only makes an allocation fail, and a program may then
  /// die in any way.
  bool cameNearMemoryLimit(const rusage &usage) const {
    // The peak includes the time before `exec`, when the memory was ours.
    rusage own{};
    getrusage(RUSAGE_SELF, &own);
    uint64_t limit = options.limits.memoryBytes;
    return limit != 0 && usage.ru_maxrss > own.ru_maxrss &&
           uint64_t(usage.ru_maxrss) * 1024 > limit / 8 * 7;
  }

  void describeEnd(ExitStatus status) {
    result.exitStatus = status.code;
    // A shell exits with 128 + N when signal N ended its last command.
    if (status.code > 128 && status.code < 128 + SIGRTMIN)
      status.signal = status.code - 128;
    result.ending = status.describe();
    if (status.signal == SIGXCPU) {
      result.end = End::Hung;
      result.ending = outOfTime(options.timeoutSeconds);
    } else if (status.signal == SIGXFSZ) {
      result.end = End::Hung;
      result.ending = llvm::formatv("a file of more than {0} MiB",
                                    options.limits.fileBytes >> 20);
    } else if (isSentFromOutside(status.signal)) {
      result.end = End::Failed;
      result.ending = "stopped from outside by " + result.ending;
    } else if (status.signal != 0) {
      result.end = End::Crashed;
    }
  }

  Launched program;
  const ProcessOptions &options;
  int owner;
  /// A child of ours that is no part of the program.
  int spared;
  ProcessResult result;
  std::optional<double> cpuAtLastOutput;
};

} // namespace

double patienceFor(double cpuSeconds) {
  return kWallPerCpuSecond * cpuSeconds + kStartSeconds;
}

std::string outOfTime(double cpuSeconds) {
  return llvm::formatv("no answer within {0} s of CPU time", cpuSeconds);
}

static ProcessResult failedToStart(std::error_code why) {
  return {.end = End::Failed, .exitStatus = -1, .ending = why.message()};
}

ProcessResult monitorService(llvm::ArrayRef<std::string> arguments,
                             ProcessOptions options, int owner) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  options.timeoutSeconds = 1e9;
  llvm::ErrorOr<int> pid = startWith(
      arguments, options, {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
  if (!pid)
    return failedToStart(pid.getError());
  return Monitor({*pid}, options, owner, /*spared=*/-1).run();
}

ProcessResult runAndMonitor(llvm::ArrayRef<std::string> arguments,
                            const ProcessOptions &options, WarmProgram &warm,
                            int owner) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  double before = endedChildrenSeconds();
  llvm::ErrorOr<Launched> program = warm.launch(arguments, options);
  if (!program)
    return failedToStart(program.getError());
  ProcessResult result =
      Monitor(std::move(*program), options, owner, warm.pid()).run();
  result.cpuSeconds = endedChildrenSeconds() - before;
  return result;
}

} // namespace tosafuzz
