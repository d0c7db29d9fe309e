#include "support/sandbox/Sandbox.h"

#include "support/Wire.h"
#include "support/process/ChildProcess.h"
#include "support/sandbox/ForkServer.h"
#include "support/sandbox/Symbolizer.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace tosafuzz {
namespace {

using sandbox::kOutOfMemory;
using sandbox::Record;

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
    if (view.contains("tosafuzz::sandbox::ForkServer::"))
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

struct Sandbox::State : sandbox::ForkServer {
  /// The standard error of the server and its children, an anonymous file.
  Descriptor errors{memfd_create("stderr", MFD_CLOEXEC)};
  ChildProcess server;
  ChildProcess child;
  unsigned served = 0;
  std::vector<std::string> topics;

  /// After so long, a process is taken to be blocked for good. The CPU timer
  /// ends a busy one.
  double maxWaitSeconds() const {
    return std::min(60 + 20 * options.timeoutSeconds, 2e6);
  }
  llvm::Error startServer();
  llvm::Error startChild();
  std::string lastErrorLine() const;
  /// Nothing if the child was killed from outside, which is no fault of the
  /// request.
  std::optional<SandboxReply> describeChildExit(bool stalled);
};

llvm::Error Sandbox::State::startServer() {
  if (server.exists())
    return llvm::Error::success();
  if (record == MAP_FAILED || !errors.isOpen())
    return llvm::createStringError("cannot share memory with a process");
  int owner = getpid();
  if (llvm::Error error =
          ChildProcess::fork([&](Socket &orders) { run(orders, owner); },
                             {.errors = errors.get()})
              .moveInto(server))
    return error;
  server.socket.limitWaiting(maxWaitSeconds());
  return llvm::Error::success();
}

llvm::Error Sandbox::State::startChild() {
  if (llvm::Error error = startServer())
    return error;
  auto [ours, theirs] = Socket::connectedPair();
  if (!ours.isOpen())
    return llvm::createStringError("cannot start a process: " +
                                   llvm::sys::StrError());
  ours.limitWaiting(maxWaitSeconds());
  std::string answer;
  if (!server.socket.send(toWire(topics), &theirs) ||
      !server.socket.receive(answer)) {
    server.stop();
    return llvm::createStringError("the compiler ended while it was set up: " +
                                   lastErrorLine());
  }
  int pid = 0;
  if (llvm::StringRef(answer).getAsInteger(10, pid))
    return llvm::createStringError("cannot start a process: " + answer);
  child = ChildProcess(pid, std::move(ours));
  served = 0;
  return llvm::Error::success();
}

std::string Sandbox::State::lastErrorLine() const {
  std::array<char, 300> tail{};
  off_t size = lseek(errors.get(), 0, SEEK_CUR);
  ssize_t got = pread(errors.get(), tail.data(), tail.size(),
                      std::max<off_t>(0, size - off_t(tail.size())));
  llvm::StringRef text =
      llvm::StringRef(tail.data(), std::max<ssize_t>(got, 0)).trim();
  return text.substr(text.rfind('\n') + 1).str();
}

std::optional<SandboxReply> Sandbox::State::describeChildExit(bool stalled) {
  bool sentGarbage = child.socket.isDamaged();
  ExitStatus status = child.stop();
  if (record->signal != 0)
    status.signal = record->signal;
  int signal = status.signal;
  if (!stalled && !sentGarbage && isSentFromOutside(signal))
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
    reply.bytes = sentGarbage ? "its answer was damaged" : status.describe();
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
}

Sandbox::~Sandbox() {
  state->child.stop();
  state->server.stop();
  munmap(state->record, sizeof(Record));
}

SandboxReply Sandbox::call(llvm::StringRef request, double timeoutSeconds) {
  if (timeoutSeconds == 0 || timeoutSeconds > state->options.timeoutSeconds)
    timeoutSeconds = state->options.timeoutSeconds;
  ChildProcess &child = state->child;
  std::string trouble;
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (state->served >= state->options.requestsPerChild)
      child.stop();
    if (!child.exists())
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
    if (std::optional<SandboxReply> death =
            state->describeChildExit(errno == EAGAIN))
      return *death;
    trouble =
        "the compiler's process keeps being killed, perhaps for lack of memory";
  }
  return {SandboxReply::End::Failed, trouble};
}

void Sandbox::restart() {
  state->child.stop();
  // The next call tries again, and says what is wrong.
  llvm::consumeError(state->startServer());
}

void Sandbox::warmUpFor(llvm::StringRef topic) {
  if (!llvm::is_contained(state->topics, topic))
    state->topics.push_back(topic.str());
}

} // namespace tosafuzz
