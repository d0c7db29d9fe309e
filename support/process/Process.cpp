#include "support/process/Process.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <optional>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#include <utility>

namespace tosafuzz {
namespace {

constexpr size_t kMaxOutput = size_t(1) << 30;
constexpr size_t kMaxErrors = size_t(16) << 20;
constexpr size_t kMaxMemory = size_t(4) << 30;
constexpr double kWallPerCpuSecond = 3;
/// However short the limit, a loaded machine needs time to start a program.
constexpr double kStartSeconds = 2;

/// How often its CPU time and memory are looked at.
constexpr std::chrono::milliseconds kLookInterval(40);

class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number(number) {}
  Descriptor(Descriptor &&other) noexcept
      : number(std::exchange(other.number, -1)) {}
  Descriptor &operator=(Descriptor &&other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor() {
    if (isOpen())
      close(number);
  }

  bool isOpen() const { return number >= 0; }
  int get() const { return number; }

private:
  int number = -1;
};

struct Channel {
  Descriptor ours;
  Descriptor theirs;
};

Channel openPipe() {
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return {};
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Gives a pipe on a system without terminals.
Channel openTerminal() {
  constexpr int kFlags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Descriptor ours(posix_openpt(kFlags));
  if (!ours.isOpen() || unlockpt(ours.get()) != 0)
    return openPipe();
  const char *name = ptsname(ours.get());
  Descriptor theirs(name ? open(name, kFlags) : -1);
  termios mode{};
  if (tcgetattr(theirs.get(), &mode) != 0)
    return openPipe();
  cfmakeraw(&mode);
  tcsetattr(theirs.get(), TCSANOW, &mode);
  return {std::move(ours), std::move(theirs)};
}

/// Unlike a pipe, a file cannot block us, nor break when it goes unread.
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

/// Returns 0 or an error number. Unlike a fork, its cost does not grow with
/// this process.
int spawn(pid_t &child, llvm::ArrayRef<std::string> arguments,
          std::array<int, 3> streams, bool needsStack) {
  std::vector<char *> words;
  for (const std::string &argument : arguments)
    words.push_back(const_cast<char *>(argument.c_str()));
  words.push_back(nullptr);
  // Symbolizing one crash of a debug build takes longer than a whole reduction.
  std::string noSymbolizer = "LLVM_DISABLE_SYMBOLIZATION=1";
  std::string addressesOnly = "LLVM_ENABLE_SYMBOLIZER_MARKUP=1";
  std::vector<char *> environment{noSymbolizer.data()};
  if (!needsStack)
    environment.push_back(addressesOnly.data());
  for (char **variable = environ; *variable; ++variable)
    environment.push_back(*variable);
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number)
    posix_spawn_file_actions_adddup2(&actions, streams[number], number);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP |
                                            POSIX_SPAWN_SETSIGMASK |
                                            POSIX_SPAWN_SETSIGDEF);
  int error = posix_spawnp(&child, words.front(), &actions, &attributes,
                           words.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// What the child starts before this is bounded by the wall clock alone.
void limit(pid_t child, double timeoutSeconds) {
  auto seconds = static_cast<rlim_t>(std::ceil(timeoutSeconds));
  rlimit cpu{seconds, seconds + 2};
  prlimit(child, RLIMIT_CPU, &cpu, nullptr);
  rlimit noCore{};
  prlimit(child, RLIMIT_CORE, &noCore, nullptr);
}

/// Appends what can be read at once, and closes the stream at its end.
void readFrom(Descriptor &stream, std::string &text) {
  std::array<char, 1 << 16> buffer;
  ssize_t count = llvm::sys::RetryAfterSignal(-1, read, stream.get(),
                                              buffer.data(), buffer.size());
  if (count > 0)
    text.append(buffer.data(), count);
  else
    stream = Descriptor();
}

/// Leaves the child a zombie, so that its group's number is not reused.
bool hasEnded(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

size_t residentBytes(pid_t child) {
  size_t total = 0;
  size_t resident = 0;
  std::ifstream("/proc/" + std::to_string(child) + "/statm") >> total >>
      resident;
  return resident * getpagesize();
}

std::string outOfTime(double seconds) {
  return llvm::formatv("no answer within {0} s of CPU time", seconds);
}

/// Collects the output until the child ends, or else says which limit it broke.
std::string watch(pid_t child, Descriptor out, Descriptor err,
                  const ProcessOptions &options, ProcessResult &result) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> patience(
      kWallPerCpuSecond * options.timeoutSeconds + kStartSeconds);
  Clock::time_point start = Clock::now();
  Clock::time_point nextLook = start + kLookInterval;
  std::optional<double> silentSince;
  while (true) {
    bool ended = hasEnded(child);
    bool listening = out.isOpen() || err.isOpen();
    if (ended && !listening)
      return "";
    std::array<pollfd, 2> streams{{{out.get(), POLLIN}, {err.get(), POLLIN}}};
    int ready = poll(streams.data(), streams.size(),
                     listening ? kLookInterval.count() : 1);
    if (streams[0].revents != 0)
      readFrom(out, result.out);
    if (streams[1].revents != 0)
      readFrom(err, result.err);
    if (result.err.size() > kMaxErrors)
      result.err.erase(kMaxErrors / 4, kMaxErrors / 2);

    bool late = Clock::now() - start > patience;
    // Something that it left behind may hold the streams open.
    if (ended && (ready == 0 || late))
      return "";
    if (late)
      return llvm::formatv("no answer within {0} s", patience.count());
    if (result.out.size() > kMaxOutput)
      return llvm::formatv("more than {0} MiB of output", kMaxOutput >> 20);
    if (streams[0].revents != 0)
      silentSince.reset();
    if (Clock::now() < nextLook)
      continue;
    nextLook = Clock::now() + kLookInterval;
    if (residentBytes(child) > kMaxMemory)
      return llvm::formatv("out of memory, past {0} MiB", kMaxMemory >> 20);
    // The kernel's own limit counts in whole seconds.
    double used = cpuSecondsOf(child);
    silentSince = silentSince.value_or(used);
    if (used > options.timeoutSeconds)
      return outOfTime(options.timeoutSeconds);
    if (options.silenceSeconds != 0 &&
        used > *silentSince + options.silenceSeconds)
      return outOfTime(options.silenceSeconds);
  }
}

void describeEnd(int status, double timeoutSeconds, ProcessResult &result) {
  using End = ProcessResult::End;
  result.exitStatus = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : result.exitStatus - 128;
  if (signal <= 0 || signal >= SIGRTMIN) {
    result.ending = llvm::formatv("exit status {0}", result.exitStatus);
  } else if (signal == SIGXCPU ||
             (signal == SIGKILL && result.cpuSeconds >= timeoutSeconds)) {
    result.end = End::Hung;
    result.ending = outOfTime(timeoutSeconds);
  } else {
    bool fromOutside = signal == SIGKILL || signal == SIGTERM ||
                       signal == SIGINT || signal == SIGHUP;
    result.end = fromOutside ? End::Failed : End::Crashed;
    result.ending =
        llvm::formatv("signal {0} ({1})", signal, strsignal(signal));
  }
}

ProcessResult notStarted(int error) {
  return {.end = ProcessResult::End::Failed, .ending = std::strerror(error)};
}

double secondsOf(timeval time) { return time.tv_sec + time.tv_usec * 1e-6; }

} // namespace

double cpuSecondsOf(int pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) == 0)
    clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

ProcessResult runProcess(llvm::ArrayRef<std::string> arguments,
                         const ProcessOptions &options) {
  Descriptor input = fileHolding(options.input);
  Channel out = options.terminal ? openTerminal() : openPipe();
  Channel err = openPipe();
  if (!input.isOpen() || !out.ours.isOpen() || !err.ours.isOpen())
    return notStarted(errno);
  pid_t child = 0;
  if (int error = spawn(child, arguments,
                        {input.get(), out.theirs.get(), err.theirs.get()},
                        options.needsStack))
    return notStarted(error);
  limit(child, options.timeoutSeconds);
  out.theirs = Descriptor();
  err.theirs = Descriptor();

  ProcessResult result;
  std::string broken =
      watch(child, std::move(out.ours), std::move(err.ours), options, result);
  kill(-child, SIGKILL);
  int status = 0;
  rusage usage{};
  if (llvm::sys::RetryAfterSignal(-1, wait4, child, &status, 0, &usage) < 0)
    return notStarted(errno);

  result.cpuSeconds = secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime);
  if (broken.empty()) {
    describeEnd(status, options.timeoutSeconds, result);
  } else {
    result.end = ProcessResult::End::Hung;
    result.ending = broken;
  }
  return result;
}

} // namespace tosafuzz
