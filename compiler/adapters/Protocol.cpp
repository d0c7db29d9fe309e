#include "compiler/adapters/Protocol.h"

#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Messages.h"

namespace tosafuzz {
namespace {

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

} // namespace

llvm::Expected<Greeting> parseGreeting(llvm::StringRef line) {
  Greeting greeting;
  if (llvm::Error error =
          readJson(line, [&](Json &fields) { takeGreeting(fields, greeting); }))
    return error;
  return greeting;
}

llvm::Expected<AdapterReply> parseReply(llvm::StringRef line,
                                        const std::string &errors) {
  AdapterReply reply;
  if (llvm::Error error = readJson(
          line, [&](Json &fields) { takeReply(fields, errors, reply); }))
    return error;
  return reply;
}

} // namespace tosafuzz
