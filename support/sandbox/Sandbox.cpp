#include "support/sandbox/Sandbox.h"

#include "support/Wire.h"
#include "support/sandbox/Nursery.h"
#include "support/sandbox/Symbolizer.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tosafuzz {
namespace {

using sandbox::kOutOfMemory;
using sandbox::Record;
using sandbox::Socket;

/// A process and our end of the connection to it.
struct Process {
  pid_t pid = -1;
  Socket socket;

  /// Kills it if it is still there, and returns its wait status.
  int stop() {
    int status = 0;
    if (pid > 0) {
      kill(pid, SIGKILL);
      llvm::sys::RetryAfterSignal(-1, waitpid, pid, &status, 0);
    }
    *this = {};
    return status;
  }
};

template <size_t Size>
void copyText(char (&to)[Size], llvm::StringRef text) {
  *std::copy_n(text.begin(), std::min(text.size(), Size - 1), to) = '\0';
}

template <size_t Size>
std::string textOf(const char (&from)[Size]) {
  return {from, strnlen(from, Size)};
}

/// Names the frames, leaving out those of the signal's delivery and our own.
std::vector<std::string> stackOf(const Record &record) {
  std::vector<std::string> names;
  size_t count = std::min<size_t>(record.frameCount, record.frames.size());
  for (void *frame : llvm::ArrayRef(record.frames).take_front(count)) {
    // A return address lies just past its call, and perhaps past the function.
    std::string name = functionAt(reinterpret_cast<uintptr_t>(frame) - 1);
    llvm::StringRef view = name;
    if (view.contains("tosafuzz::sandbox::Nursery::"))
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

struct Sandbox::State : sandbox::Nursery {
  Process nursery;
  Process child;
  unsigned served = 0;
  std::vector<std::string> topics;

  /// A pair whose first end gives up on a process that is blocked for good. The
  /// CPU timer ends a busy one.
  std::pair<Socket, Socket> connect() const;
  void startNursery();
  llvm::Error startChild();
  std::string lastErrorLine() const;
  /// Nothing if the child was killed from outside, which is no fault of the
  /// request.
  std::optional<SandboxReply> inquest(bool stalled);
};

std::pair<Socket, Socket> Sandbox::State::connect() const {
  std::pair<Socket, Socket> ends = Socket::connectedPair();
  if (ends.first.isOpen())
    ends.first.limitWaiting(std::min(60 + 20 * options.timeoutSeconds, 2e6));
  return ends;
}

void Sandbox::State::startNursery() {
  if (nursery.pid > 0)
    return;
  auto [ours, theirs] = connect();
  if (record == MAP_FAILED || errors < 0 || !ours.isOpen())
    return;
  pid_t owner = getpid();
  nursery = {fork(), std::move(ours)};
  if (nursery.pid == 0)
    run(theirs, owner);
}

llvm::Error Sandbox::State::startChild() {
  startNursery();
  auto [ours, theirs] = connect();
  if (nursery.pid < 0 || !ours.isOpen())
    return llvm::createStringError("cannot start a process: " +
                                   llvm::sys::StrError());
  std::string answer;
  if (!nursery.socket.send(toWire(topics), &theirs) ||
      !nursery.socket.receive(answer)) {
    nursery.stop();
    return llvm::createStringError("the compiler ended while it was set up: " +
                                   lastErrorLine());
  }
  if (llvm::StringRef(answer).getAsInteger(10, child.pid))
    return llvm::createStringError("cannot start a process: " + answer);
  child.socket = std::move(ours);
  served = 0;
  return llvm::Error::success();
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
  int status = child.stop();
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
    : state(new State{{std::move(handler), std::move(options)}}) {
  state->record = static_cast<Record *>(
      mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  state->errors = memfd_create("stderr", MFD_CLOEXEC);
}

Sandbox::~Sandbox() {
  state->child.stop();
  state->nursery.stop();
  munmap(state->record, sizeof(Record));
  close(state->errors);
}

SandboxReply Sandbox::call(llvm::StringRef request, double timeoutSeconds) {
  if (timeoutSeconds == 0 || timeoutSeconds > state->options.timeoutSeconds)
    timeoutSeconds = state->options.timeoutSeconds;
  Process &child = state->child;
  std::string trouble;
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (state->served >= state->options.requestsPerChild)
      child.stop();
    if (child.pid < 0)
      if (llvm::Error error = state->startChild()) {
        trouble = llvm::toString(std::move(error));
        continue;
      }
    ++state->served;
    *state->record = Record{timeoutSeconds};
    SandboxReply reply;
    errno = 0;
    if (child.socket.send(request) && child.socket.receive(reply.bytes))
      return reply;
    if (std::optional<SandboxReply> death = state->inquest(errno == EAGAIN))
      return *death;
    trouble =
        "the compiler's process keeps being killed, perhaps for lack of memory";
  }
  return {SandboxReply::End::Failed, trouble};
}

void Sandbox::restart() {
  state->child.stop();
  state->startNursery();
}

void Sandbox::warmUpFor(llvm::StringRef topic) {
  if (!llvm::is_contained(state->topics, topic))
    state->topics.push_back(topic.str());
}

} // namespace tosafuzz
