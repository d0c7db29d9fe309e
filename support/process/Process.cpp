#include "support/process/Process.h"

#include "support/Wire.h"
#include "support/process/Monitor.h"

namespace tosafuzz {
namespace {

/// A helper is replaced once its programs have used this much CPU time. Only
/// then does the kernel add that time to ours, for `time` and batch systems.
constexpr double kSecondsPerHelper = 2;

struct Request {
  std::vector<std::string> arguments;
  ProcessOptions options;
};

void serve(Socket &owner) {
  std::string message;
  WarmProgram warm;
  while (owner.receive(message)) {
    auto request = fromWire<Request>(message);
    owner.send(toWire(
        runAndMonitor(request.arguments, request.options, warm, owner.get())));
  }
}

ProcessResult failure(std::string why) {
  return {.end = ProcessResult::End::Failed,
          .exitStatus = -1,
          .ending = std::move(why)};
}

} // namespace

ProcessResult ProcessRunner::run(llvm::ArrayRef<std::string> arguments,
                                 const ProcessOptions &options) {
  if (helperSeconds > kSecondsPerHelper || helper.peekExit()) {
    helper.stop();
    helperSeconds = 0;
    if (llvm::Error error =
            ChildProcess::fork(
                serve,
                {.whenParentEnds = ChildProcess::WhenParentEnds::CleanUp})
                .moveInto(helper))
      return failure(llvm::toString(std::move(error)));
  }
  std::string reply;
  if (!helper.socket.send(toWire(Request{arguments.vec(), options})) ||
      !helper.socket.receive(reply))
    return failure("the process that watched it ended with " +
                   helper.stop().describe());
  auto result = fromWire<ProcessResult>(reply);
  helperSeconds += result.cpuSeconds;
  return result;
}

ProcessResult runProcess(llvm::ArrayRef<std::string> arguments,
                         const ProcessOptions &options) {
  return ProcessRunner().run(arguments, options);
}

} // namespace tosafuzz
