#include "compiler/adapters/Adapter.h"

#include "compiler/adapters/Install.h"
#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Messages.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

namespace {

/// Loading a tool chain is no part of any job's time.
constexpr double kStartSeconds = 60;
/// An adapter may stop a job itself, which saves it a new start.
constexpr double kGraceSeconds = 1;
constexpr double kFirstTrySeconds = 0.25;
constexpr size_t kMaxBatch = 1024;

Status statusNamed(const std::string &name) {
  static constexpr std::pair<llvm::StringLiteral, Status> kStatuses[] = {
      {"done", Status::Done},
      {"refused", Status::Refused},
      {"failed", Status::PassFailed},
      {"invalid-ir", Status::InvalidIR},
      {"crashed", Status::Crashed},
      {"hung", Status::Hung},
      {"unsupported", Status::Unsupported},
      {"error", Status::ToolError}};
  for (auto [spelling, status] : kStatuses)
    if (spelling == name)
      return status;
  throw std::invalid_argument("there is no status '" + name + "'");
}

void takeGreeting(const Json &fields, Greeting &greeting) {
  if (int protocol = fields.at("protocol"); protocol != kAdapterProtocol)
    throw std::invalid_argument("it speaks version " +
                                std::to_string(protocol) +
                                " of the protocol, and this tosafuzz version " +
                                std::to_string(kAdapterProtocol));
  std::string takes = fields.at("takes");
  if (takes != "passes" && takes != "programs")
    throw std::invalid_argument("it takes 'passes' or 'programs', not '" +
                                takes + "'");
  greeting = {fields.at("name"), fields.at("version"), takes == "passes",
              std::clamp<size_t>(fields.value("batch", 1), 1, kMaxBatch),
              fields};
}

void takeReply(Json &fields, const std::string &errors, AdapterReply &reply) {
  Compilation &result = reply.compilation;
  result.status = statusNamed(fields.at("status"));
  result.message = withoutQuotedOperation(fields.value("message", ""));
  result.cpuSeconds = result.passSeconds = fields.value("seconds", 0.0);
  if (result.status == Status::Crashed) {
    // The last words of a dying process are on standard error.
    result.message = troubleWith({.end = ProcessResult::End::Crashed,
                                  .ending = result.message,
                                  .err = errors})
                         ->message;
  }
  result.stack = namesOfFrames(fields.value("stack", result.stack));
  if (result.status != Status::Done) {
    result.output = outputOf({.err = fields.value("output", errors)});
    Diagnostic complaint = firstDiagnostic(result.output);
    result.op = fields.value("op", complaint.op);
    if (result.message.empty())
      result.message =
          complaint.message.empty()
              ? summaryOf({.ending = "it failed", .err = result.output})
              : complaint.message;
  }
  if (auto step = fields.find("step"); step != fields.end()) {
    if (step->is_string())
      result.step = Step::ofPass(step->get<std::string>());
    else
      result.pass = *step;
  }
  reply.fields = std::move(fields);
}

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
  if (llvm::Error error =
          Service::start(command, processOptions).moveInto(service))
    return error;
  isFresh = true;
  std::optional<std::string> line = service->readLine(kStartSeconds);
  std::string why =
      line ? llvm::toString(readJson(
                 *line, [&](Json &fields) { takeGreeting(fields, greeted); }))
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
  } else if (llvm::Error error = readJson(*line, [&](Json &fields) {
               takeReply(fields, service->takeErrors(), reply);
             })) {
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
