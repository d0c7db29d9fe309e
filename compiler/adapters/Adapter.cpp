#include "compiler/adapters/Adapter.h"

#include "compiler/adapters/Install.h"
#include "compiler/diagnostics/Messages.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

namespace {

/// Loading a tool chain is no part of any job's time.
constexpr double kStartSeconds = 60;
constexpr int kMaxStarts = 3;
/// An adapter may stop a job itself, which saves it a new start.
constexpr double kGraceSeconds = 1;
constexpr double kFirstTrySeconds = 0.25;

std::string excerptOf(llvm::StringRef line) {
  std::string text = "'";
  llvm::raw_string_ostream(text).write_escaped(line.take_front(80));
  return text + "'";
}

bool hasDied(const AdapterReply &reply) {
  return reply.compilation.status == Status::Crashed ||
         reply.compilation.status == Status::Hung;
}

} // namespace

llvm::Expected<std::unique_ptr<Adapter>>
Adapter::start(std::vector<std::string> command,
               const CompilerOptions &options) {
  llvm::Expected<std::string> modules = pythonModulesFolder();
  if (!modules)
    return modules.takeError();
  auto adapter = std::make_unique<Adapter>();
  adapter->command = std::move(command);
  const char *inherited = std::getenv("PYTHONPATH");
  adapter->processOptions = {
      .environment = {"PYTHONPATH=" + *modules +
                          (inherited ? ":" + std::string(inherited) : ""),
                      // NumPy would start threads, which a fork loses.
                      "OPENBLAS_NUM_THREADS=1"},
      .limits = {options.memoryBytes}};
  if (llvm::Error error = adapter->launch())
    return error;
  return adapter;
}

llvm::Error Adapter::launch() {
  std::optional<std::string> line;
  // One that was stopped from outside, as by the out-of-memory killer, is not
  // at fault.
  for (int starts = 0; starts < kMaxStarts; ++starts) {
    if (llvm::Error error =
            Service::start(command, processOptions).moveInto(service))
      return error;
    line = service->readLine(kStartSeconds);
    if (line || service->ending().end != ProcessResult::End::Failed)
      break;
  }
  isFresh = true;
  std::string why = line
                        ? llvm::toString(parseGreeting(*line).moveInto(greeted))
                        : summaryOf(service->ending());
  service->takeErrors();
  if (why.empty())
    return llvm::Error::success();
  service.reset();
  return llvm::createStringError(
      "the adapter '" + llvm::join(command, " ") + "' did not greet" +
      (line ? " as the protocol says, but with " + excerptOf(*line) : "") +
      ": " + why);
}

llvm::Error Adapter::send(std::vector<Json> jobs, double seconds, bool fresh) {
  // An adapter that does not fork has only one way to forget.
  if (fresh && !isFresh && !greeted.fields.value("forks", false))
    service.reset();
  if (!service)
    if (llvm::Error error = launch())
      return error;
  for (Json &job : jobs)
    job["timeout"] = seconds;
  service->send(
      jsonText({{"fresh", fresh && !isFresh}, {"jobs", std::move(jobs)}}));
  return llvm::Error::success();
}

AdapterReply Adapter::breach(const llvm::Twine &what) {
  service.reset();
  return {{.status = Status::ToolError,
           .message = ("the adapter '" + greeted.name +
                       "' broke the protocol: " + what)
                          .str()}};
}

AdapterReply Adapter::receive(double seconds) {
  isFresh = false;
  std::optional<std::string> line = service->readLine(seconds + kGraceSeconds);
  AdapterReply reply;
  if (!line) {
    ProcessResult ending = service->ending();
    std::optional<Compilation> trouble = troubleWith(ending);
    if (!trouble)
      return breach("it ended in the middle of a job, with " +
                    summaryOf(ending));
    service.reset();
    reply.compilation = std::move(*trouble);
    reply.compilation.output = outputOf(ending);
  } else if (llvm::Error error =
                 parseReply(*line, service->takeErrors()).moveInto(reply)) {
    return breach("it answered " + excerptOf(*line) + ": " +
                  llvm::toString(std::move(error)));
  }
  isFresh =
      hasDied(reply) && (!service || greeted.fields.value("forks", false));
  return reply;
}

AdapterReply Adapter::ask(Json job, double seconds, bool fresh) {
  bool isAlone = fresh || isFresh || !service;
  // A hang will get its whole time in a fresh process.
  double first = isAlone || !greeted.takesPasses
                     ? seconds
                     : std::min(seconds, kFirstTrySeconds);
  if (llvm::Error error = send({job}, first, fresh))
    return {{.status = Status::ToolError,
             .message = llvm::toString(std::move(error))}};
  AdapterReply reply = receive(first);
  // An earlier job may have damaged the process.
  if (hasDied(reply) && !isAlone)
    return ask(std::move(job), seconds, /*fresh=*/true);
  return reply;
}

std::vector<std::optional<AdapterReply>>
Adapter::askTogether(std::vector<Json> jobs, double seconds) {
  std::vector<std::optional<AdapterReply>> replies(jobs.size());
  for (size_t next = 0; next < jobs.size();) {
    size_t end = std::min(next + greeted.batch, jobs.size());
    if (llvm::errorToBool(send({jobs.begin() + next, jobs.begin() + end},
                               seconds, /*fresh=*/false)))
      break;
    // The first answer may wait for the whole batch to be compiled.
    for (double time = 2 * seconds; next < end && service;
         ++next, time = seconds)
      if (AdapterReply reply = receive(time);
          !hasDied(reply) && reply.compilation.status != Status::ToolError)
        replies[next] = std::move(reply);
  }
  return replies;
}

} // namespace tosafuzz
