#include "compiler/Sandbox.h"

#include "compiler/Symbolizer.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Compiler.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <csignal>
#include <cstring>
#include <execinfo.h>
#include <fcntl.h>
#include <fstream>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tosafuzz {
namespace {

/// Stands in for a signal's number when an allocation fails.
constexpr int kOutOfMemory = -1;
/// The descriptor of the child's end of the socket.
constexpr int kChildSocket = 3;

/// What the child leaves for the parent, in memory that they share.
struct Record {
  /// The one field that goes the other way.
  double timeoutSeconds = 0;
  Breadcrumbs breadcrumbs;
  int signal = 0;
  int frameCount = 0;
  std::array<void *, 64> frames{};
};

/// For the signal handler; set only in a child.
Record *childRecord = nullptr;

[[noreturn]] void recordAndExit(int signal) {
  childRecord->signal = signal;
  childRecord->frameCount =
      backtrace(childRecord->frames.data(), childRecord->frames.size());
  _exit(1);
}

template <size_t Size>
void copyText(char (&to)[Size], llvm::StringRef text) {
  *std::copy_n(text.begin(), std::min(text.size(), Size - 1), to) = '\0';
}

template <size_t Size>
std::string textOf(const char (&from)[Size]) {
  return {from, strnlen(from, Size)};
}

bool sendMessage(int socket, llvm::StringRef bytes) {
  uint64_t size = bytes.size();
  std::string message(reinterpret_cast<const char *>(&size), sizeof(size));
  message += bytes;
  for (llvm::StringRef rest = message; !rest.empty();) {
    ssize_t sent = llvm::sys::RetryAfterSignal(-1, send, socket, rest.data(),
                                               rest.size(), MSG_NOSIGNAL);
    if (sent <= 0)
      return false;
    rest = rest.drop_front(sent);
  }
  return true;
}

bool receiveBytes(int socket, void *to, size_t size) {
  for (auto *at = static_cast<char *>(to); size != 0;) {
    ssize_t got = llvm::sys::RetryAfterSignal(-1, recv, socket, at, size, 0);
    if (got <= 0)
      return false;
    at += got;
    size -= got;
  }
  return true;
}

bool receiveMessage(int socket, std::string &bytes) {
  uint64_t size = 0;
  if (!receiveBytes(socket, &size, sizeof(size)))
    return false;
  bytes.resize(size);
  return receiveBytes(socket, bytes.data(), size);
}

/// The unwinder stops at an address that is in no function. This moves such an
/// address back to the function that went there.
void backToAFunction([[maybe_unused]] const siginfo_t &info,
                     [[maybe_unused]] ucontext_t &context) {
#ifdef __x86_64__
  greg_t &next = context.uc_mcontext.gregs[REG_RIP];
  greg_t &stack = context.uc_mcontext.gregs[REG_RSP];
  if (info.si_signo == SIGTRAP && info.si_code == SI_KERNEL) {
    // Unreachable code runs off its function's end, into the padding.
    next -= 2;
  } else if (info.si_signo == SIGSEGV &&
             reinterpret_cast<greg_t>(info.si_addr) == next) {
    // A call through a bad pointer.
    next = *reinterpret_cast<greg_t *>(stack);
    stack += sizeof(greg_t);
  }
#endif
}

void catchFatalSignals() {
  // The handler must also run when the stack has overflowed.
  constexpr size_t kStackBytes = 256 << 10;
  stack_t stack{mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                0, kStackBytes};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = [](int signal, siginfo_t *info, void *context) {
    backToAFunction(*info, *static_cast<ucontext_t *>(context));
    recordAndExit(signal);
  };
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (int signal :
       {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGPROF})
    sigaction(signal, &action, nullptr);
  // Ctrl-C reaches the whole process group, but is for the parent to handle.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // The parent's exit handlers are not ours to run.
  std::atexit([] { recordAndExit(SIGABRT); });
}

void limitMemory([[maybe_unused]] size_t extraBytes) {
  std::set_new_handler([] { recordAndExit(kOutOfMemory); });
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { recordAndExit(kOutOfMemory); });
  rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
#if !LLVM_ADDRESS_SANITIZER_BUILD
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlim_t bytes = pages * getpagesize() + extraBytes;
  rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_AS, &limit);
#endif
}

void startCpuTimer(double seconds) {
  auto micros = static_cast<int64_t>(seconds * 1e6);
  itimerval timer{{}, {micros / 1'000'000, micros % 1'000'000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

/// Names the frames, leaving out those of the signal's delivery and our own.
std::vector<std::string> stackOf(const Record &record) {
  std::vector<std::string> names;
  size_t count = std::min<size_t>(record.frameCount, record.frames.size());
  for (void *frame : llvm::ArrayRef(record.frames).take_front(count)) {
    // A return address lies just past its call, and perhaps past the function.
    std::string name = functionAt(reinterpret_cast<uintptr_t>(frame) - 1);
    llvm::StringRef view = name;
    if (view.contains("tosafuzz::Sandbox::"))
      break;
    if (!view.empty() && !(names.empty() && view.contains("tosafuzz::")))
      names.push_back(std::move(name));
  }
  return names;
}

} // namespace

void Breadcrumbs::enterStage(int newPass, llvm::StringRef newStage) {
  pass = newPass;
  copyText(stage, newStage);
  enterPattern("", "");
}

void Breadcrumbs::enterPattern(llvm::StringRef newPattern,
                               llvm::StringRef newOp) {
  copyText(pattern, newPattern);
  copyText(op, newOp);
}

struct Sandbox::State {
  Handler handler;
  Options options;
  Record *record = nullptr;
  /// The child's standard error, an anonymous file.
  int errors = -1;
  int socket = -1;
  pid_t child = -1;
  unsigned served = 0;

  bool start();
  [[noreturn]] void serve(int childEnd, pid_t parent);
  bool awaitReply() const;
  /// Kills the child if it is still there, and returns its wait status.
  int stop();
  std::string lastErrorLine() const;
  /// Nothing if the child was killed from outside, which is no fault of the
  /// request.
  std::optional<SandboxReply> inquest(bool stalled);
};

bool Sandbox::State::start() {
  std::array<int, 2> ends{};
  if (record == MAP_FAILED || errors < 0 ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return false;
  pid_t parent = getpid();
  child = fork();
  if (child == 0)
    serve(ends[1], parent);
  close(ends[1]);
  socket = ends[0];
  served = 0;
  if (child < 0)
    close(socket);
  return child > 0;
}

void Sandbox::State::serve(int childEnd, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(0);
  // Hold on to none of the parent's locks, pipes and terminal.
  int null = open("/dev/null", O_RDWR);
  dup2(null, STDIN_FILENO);
  dup2(null, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  dup2(childEnd, kChildSocket);
  closefrom(kChildSocket + 1);
  childRecord = record;
  catchFatalSignals();
  limitMemory(options.memoryBytes);
  if (options.onStart)
    options.onStart();
  std::string request;
  while (receiveMessage(kChildSocket, request)) {
    if (lseek(STDERR_FILENO, 0, SEEK_CUR) > 0 &&
        ftruncate(STDERR_FILENO, 0) == 0)
      lseek(STDERR_FILENO, 0, SEEK_SET);
    startCpuTimer(record->timeoutSeconds);
    if (!sendMessage(kChildSocket, handler(request, record->breadcrumbs)))
      break;
  }
  _exit(0);
}

bool Sandbox::State::awaitReply() const {
  // The CPU timer ends a busy child. This ends one that is blocked for good.
  double seconds = std::min(60 + 20 * options.timeoutSeconds, 2e6);
  pollfd wait{socket, POLLIN, 0};
  return llvm::sys::RetryAfterSignal(-1, poll, &wait, 1, int(seconds * 1000)) !=
         0;
}

int Sandbox::State::stop() {
  int status = 0;
  if (child > 0) {
    kill(child, SIGKILL);
    llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
    close(socket);
  }
  child = -1;
  return status;
}

std::string Sandbox::State::lastErrorLine() const {
  std::array<char, 300> tail{};
  off_t size = lseek(errors, 0, SEEK_CUR);
  ssize_t got = pread(errors, tail.data(), tail.size(),
                      std::max<off_t>(0, size - off_t(tail.size())));
  llvm::StringRef text =
      llvm::StringRef(tail.data(), std::max<ssize_t>(got, 0)).trim();
  return text.substr(text.rfind('\n') + 1).str();
}

std::optional<SandboxReply> Sandbox::State::inquest(bool stalled) {
  int status = stop();
  int signal = record->signal;
  if (signal == 0 && WIFSIGNALED(status))
    signal = WTERMSIG(status);
  if (!stalled && (signal == SIGKILL || signal == SIGTERM || signal == SIGHUP))
    return std::nullopt;
  const Breadcrumbs &crumbs = record->breadcrumbs;
  SandboxReply reply{SandboxReply::End::Hung,
                     "",
                     crumbs.pass,
                     textOf(crumbs.stage),
                     textOf(crumbs.pattern),
                     textOf(crumbs.op),
                     stackOf(*record)};
  if (stalled || signal == SIGPROF) {
    reply.bytes = llvm::formatv("no answer within {0} s of CPU time",
                                record->timeoutSeconds);
  } else if (signal == kOutOfMemory) {
    reply.bytes =
        llvm::formatv("out of memory, past {0} MiB", options.memoryBytes >> 20);
  } else {
    reply.end = SandboxReply::End::Crashed;
    reply.bytes =
        signal == 0
            ? llvm::formatv("exit status {0}", WEXITSTATUS(status)).str()
            : llvm::formatv("signal {0} ({1})", signal, strsignal(signal))
                  .str();
    if (std::string line = lastErrorLine(); !line.empty())
      reply.bytes += ": " + line;
  }
  return reply;
}

Sandbox::Sandbox(Handler handler, Options options)
    : state(new State{std::move(handler), std::move(options)}) {
  state->record = static_cast<Record *>(
      mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  state->errors = memfd_create("stderr", MFD_CLOEXEC);
  // The first backtrace loads the unwinder, which a signal handler must not.
  void *frame = nullptr;
  backtrace(&frame, 1);
}

Sandbox::~Sandbox() {
  state->stop();
  munmap(state->record, sizeof(Record));
  close(state->errors);
}

SandboxReply Sandbox::call(llvm::StringRef request, double timeoutSeconds) {
  if (timeoutSeconds == 0 || timeoutSeconds > state->options.timeoutSeconds)
    timeoutSeconds = state->options.timeoutSeconds;
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (state->served >= state->options.requestsPerChild)
      state->stop();
    if (state->child < 0 && !state->start())
      return {SandboxReply::End::Failed,
              "cannot start a process: " + llvm::sys::StrError()};
    ++state->served;
    *state->record = Record{timeoutSeconds};
    SandboxReply reply;
    bool sent = sendMessage(state->socket, request);
    bool stalled = sent && !state->awaitReply();
    if (sent && !stalled && receiveMessage(state->socket, reply.bytes))
      return reply;
    if (std::optional<SandboxReply> death = state->inquest(stalled))
      return *death;
  }
  return {
      SandboxReply::End::Failed,
      "the compiler's process keeps being killed, perhaps for lack of memory"};
}

void Sandbox::restart() { state->stop(); }

} // namespace tosafuzz
