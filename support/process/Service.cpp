#include "support/process/Service.h"

#include "support/Wire.h"
#include "support/process/Monitor.h"
#include "support/process/Usage.h"

#include "llvm/Support/FormatVariadic.h"

#include <poll.h>
#include <sys/socket.h>

namespace tosafuzz {

namespace {

constexpr int kPollMilliseconds = 20;

/// Appends all that has arrived, and closes the stream at its end.
void drain(Descriptor &stream, std::string &text) {
  std::array<char, 1 << 16> buffer;
  // A program that never stops writing must not keep us here.
  for (int round = 0; round < 256 && stream.isOpen(); ++round) {
    ssize_t count = read(stream.get(), buffer.data(), buffer.size());
    if (count < 0)
      return;
    text.append(buffer.data(), count);
    if (count == 0)
      stream = Descriptor();
  }
}

} // namespace

llvm::Expected<std::unique_ptr<Service>>
Service::start(llvm::ArrayRef<std::string> arguments,
               const ProcessOptions &options) {
  // Unlike a pipe, a socket can be written to without the risk of SIGPIPE.
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  auto service = std::make_unique<Service>();
  service->input = Descriptor(ends[0]);
  Descriptor theirInput(ends[1]);
  Pipe output = Pipe::create();
  Pipe errors = Pipe::create();
  if (!theirInput.isOpen() || !output.readEnd.isOpen() ||
      !errors.readEnd.isOpen())
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  auto watch = [&](Socket &owner) {
    owner.send(toWire(monitorService(arguments, options, owner.get())));
  };
  if (llvm::Error error =
          ChildProcess::fork(watch, {theirInput.get(), output.writeEnd.get(),
                                     errors.writeEnd.get(),
                                     ChildProcess::WhenParentEnds::CleanUp})
              .moveInto(service->helper))
    return error;
  service->output = std::move(output.readEnd);
  service->errors = std::move(errors.readEnd);
  for (const Descriptor *stream : {&service->output, &service->errors})
    fcntl(stream->get(), F_SETFL, O_NONBLOCK);
  return service;
}

void Service::send(llvm::StringRef line) {
  unsent.append(line).push_back('\n');
}

bool Service::exchange() {
  std::array<pollfd, 4> events{{{output.get(), POLLIN},
                                {errors.get(), POLLIN},
                                {unsent.empty() ? -1 : input.get(), POLLOUT},
                                {helper.socket.get(), POLLIN}}};
  poll(events.data(), events.size(), kPollMilliseconds);
  if (events[2].revents != 0) {
    ssize_t count = ::send(input.get(), unsent.data(), unsent.size(),
                           MSG_DONTWAIT | MSG_NOSIGNAL);
    unsent.erase(0, count < 0 && errno != EAGAIN ? unsent.size()
                                                 : std::max<ssize_t>(count, 0));
  }
  size_t searched = partialLine.size();
  drain(output, partialLine);
  // What was said before a line was written belongs to that line.
  drain(errors, result.err);
  if (result.err.size() > kMaxErrorBytes)
    result.err.erase(kMaxErrorBytes / 4, kMaxErrorBytes / 2);
  size_t start = 0;
  for (size_t end = partialLine.find('\n', searched); end != std::string::npos;
       start = end + 1, end = partialLine.find('\n', start))
    lines.push_back(partialLine.substr(start, end - start));
  partialLine.erase(0, start);
  return events[3].revents == 0;
}

std::optional<std::string> Service::readLine(double cpuSeconds) {
  double start = wallSeconds();
  // Most answers come before it is worth asking for the CPU time.
  std::optional<double> cpuAtStart;
  while (lines.empty()) {
    if (!helper.exists())
      return std::nullopt;
    if (!exchange() && lines.empty())
      return collectEnding();
    double waited = wallSeconds() - start;
    if (!lines.empty() || waited < kPollMilliseconds * 1e-3)
      continue;
    double used = treeCpuSeconds(helper.pid());
    cpuAtStart = cpuAtStart.value_or(used);
    if (used - *cpuAtStart > cpuSeconds)
      return giveUp(outOfTime(cpuSeconds));
    if (waited > patienceFor(cpuSeconds))
      return giveUp(
          llvm::formatv("no answer within {0} s", patienceFor(cpuSeconds)));
    if (partialLine.size() > kMaxOutputStreamBytes)
      return giveUp(llvm::formatv("more than {0} MiB of output",
                                  kMaxOutputStreamBytes >> 20));
  }
  std::string line = std::move(lines.front());
  lines.pop_front();
  return line;
}

std::string Service::takeErrors() { return std::exchange(result.err, ""); }

std::nullopt_t Service::giveUp(std::string why) {
  helper.stop();
  result.end = ProcessResult::End::Hung;
  result.exitStatus = -1;
  result.ending = std::move(why);
  return std::nullopt;
}

std::nullopt_t Service::collectEnding() {
  std::string said = takeErrors();
  std::string message;
  bool reported = helper.socket.receive(message);
  ExitStatus status = helper.stop();
  result = reported ? fromWire<ProcessResult>(message)
                    : ProcessResult{ProcessResult::End::Failed, -1,
                                    "the process that watched it ended with " +
                                        status.describe()};
  result.err = std::move(said);
  return std::nullopt;
}

} // namespace tosafuzz
