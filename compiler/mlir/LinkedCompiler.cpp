// The sandbox's fork server prepares a Session
// and never runs a job in it; its children inherit it warm.

#include "compiler/mlir/LinkedCompiler.h"

#include "compiler/coverage/Coverage.h"
#include "compiler/mlir/Export.h"
#include "compiler/mlir/IR.h"
#include "compiler/mlir/Import.h"
#include "compiler/mlir/Inspect.h"
#include "compiler/mlir/PassRunner.h"
#include "compiler/mlir/Registry.h"
#include "compiler/mlir/Schedules.h"
#include "compiler/mlir/Text.h"
#include "compiler/mlir/Tracer.h"
#include "compiler/mlir/interpreter/Interpreter.h"
#include "compiler/mlir/jit/Execute.h"
#include "compiler/mlir/jit/Jit.h"
#include "passes/Catalog.h"
#include "passes/Schedules.h"
#include "support/Wire.h"
#include "tosa/spec/Operators.h"

#include <ctime>

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kJitTopic = "jit";
constexpr llvm::StringLiteral kScheduleTopic = "schedules";

double cpuSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) +
         static_cast<double>(now.tv_nsec) * 1e-9;
}

class Session {
public:
  explicit Session(std::unique_ptr<mlir::MLIRContext> given)
      : context(std::move(given)), tracer(*context), passes(*context) {
    // Loading a dialect later would make every canonicalizer start afresh.
    context->loadAllAvailableDialects();
  }

  Compilation run(const Job &job, Breadcrumbs &breadcrumbs);

  /// `topic` is kJitTopic, a pass, or empty.
  void warmUp(llvm::StringRef topic) {
    if (topic == kJitTopic)
      jit.prepare();
    else if (!topic.empty())
      passes.prepare(topic);
  }

private:
  bool load(JobState &state);
  bool runPass(const Pass &pass, JobState &state);
  bool runPasses(JobState &state);
  bool finish(JobState &state);

  std::unique_ptr<mlir::MLIRContext> context;
  Tracer tracer;
  PassRunner passes;
  Jit jit;
};

class LinkedCompiler final : public Compiler {
public:
  explicit LinkedCompiler(const CompilerOptions &options)
      : options(options),
        sandbox(std::bind_front(&LinkedCompiler::serve, this),
                {.timeoutSeconds = options.timeoutSeconds,
                 .memoryBytes = options.memoryBytes,
                 .onStart =
                     [coverage = options.coverage] {
                       Coverage::enterChild(coverage);
                     },
                 .warmUp = std::bind_front(&LinkedCompiler::warmUp, this)}) {
    sandbox.warmUpFor("");
  }

  Compilation run(const Job &job) override;
  void restart() override { sandbox.restart(); }
  std::string id() const override {
    return options.spec.id.empty() ? linkedVersion() : options.spec.id;
  }

private:
  void warmUp(llvm::StringRef topic);
  std::string serve(llvm::StringRef request, Breadcrumbs &breadcrumbs);

  CompilerOptions options;
  /// Only in the sandbox, and only once there is a job.
  std::optional<Session> session;
  /// For jobs that stay within TOSA, unless the user has dialects of their own.
  std::optional<Session> tosaSession;
  /// For jobs with schedules, which bring in many further dialects.
  std::optional<Session> scheduleSession;
  std::vector<std::string> topics;
  Sandbox sandbox;
};

} // namespace

bool Session::load(JobState &state) {
  const Job &job = state.job;
  state.enterStage(Stage::Verify);
  {
    FirstError error(*context);
    state.module =
        job.text.empty()
            ? exportProgram(*context, job.program,
                            {.locateNodes = job.finish == Finish::InferTypes})
            : parseModule(*context, job.text);
    if (!state.module)
      return state.stop(Status::Refused, error.message, error.op());
  }
  if (job.trace)
    state.result.texts.push_back(genericText(*state.module));
  return verify(state, Status::Refused);
}

bool Session::runPass(const Pass &pass, JobState &state) {
  double start = cpuSeconds();
  bool succeeded = true;
  if (pass.name() == kFoldPass) {
    state.enterStage(Step::ofPass(kFoldPass));
    FirstError ignored(*context);
    tracer.foldAll();
  } else if (isSchedule(pass)) {
    succeeded = runSchedule(pass, state);
  } else {
    succeeded = passes.run(pass, state, Status::PassFailed);
  }
  state.result.passSeconds += cpuSeconds() - start;
  return succeeded;
}

bool Session::runPasses(JobState &state) {
  const Job &job = state.job;
  Compilation &result = state.result;
  llvm::DenseSet<mlir::StringAttr> strays;
  findStrayAttributes(*state.module, strays);
  // If the input's own text does not parse, that is no fault of a pass.
  bool reparse = job.reparse && checkReparses(state);
  state.stop(Status::Done, "");
  for (const Pass &pass : job.passes) {
    ++result.pass;
    if (job.finish == Finish::Execute || job.finish == Finish::AtItsLevel)
      noteSignature(state);
    if (!runPass(pass, state))
      return false;
    uint64_t before = state.lastVerified;
    bool isValid = verify(state, Status::InvalidIR);
    if (job.trace)
      result.texts.push_back(genericText(*state.module));
    bool changed = state.lastVerified != before;
    if (!changed)
      result.idlePasses.push_back(result.pass);
    if (!isValid || (changed && !checkConstants(state)) ||
        (reparse && !checkReparses(state)))
      return false;
    if (changed)
      llvm::append_range(result.strayAttributes,
                         findStrayAttributes(*state.module, strays));
  }
  return !job.forbidTosa || checkNoTosa(state);
}

static bool importResult(JobState &state) {
  state.enterStage(Stage::Import);
  llvm::Expected<Program> program = importModule(*state.module);
  if (!program)
    return state.stop(Status::Unsupported, llvm::toString(program.takeError()));
  state.result.program = std::move(*program);
  return true;
}

static bool interpretResult(JobState &state) {
  state.enterStage(Stage::Interpret);
  Interpretation outcome = interpret(*state.module, state.job.inputs);
  if (outcome.status != Status::Done)
    return state.stop(outcome.status, outcome.message, outcome.op);
  state.result.results = std::move(outcome.results);
  return true;
}

/// Takes back a stop for want of support, so that another way can be tried.
static bool resume(JobState &state) {
  if (state.result.status != Status::Unsupported)
    return false;
  state.stop(Status::Done, "");
  return true;
}

bool Session::finish(JobState &state) {
  ++state.result.pass;
  if (!state.job.inputs.empty() && state.job.finish != Finish::Import)
    listDecidingConstants(state);
  switch (state.job.finish) {
  case Finish::Nothing:
    break;
  case Finish::Import:
    return importResult(state);
  case Finish::Interpret:
    return interpretResult(state);
  case Finish::Execute:
    return execute(state, passes, jit);
  case Finish::AtItsLevel:
    return importResult(state) || (resume(state) && interpretResult(state)) ||
           (resume(state) && execute(state, passes, jit));
  case Finish::RoundTrip:
    state.enterStage(Stage::RoundTrip);
    return checkRoundTrips(state);
  case Finish::InferTypes:
    state.enterStage(Stage::Infer);
    if (!state.job.text.empty())
      return state.stop(Status::ToolError,
                        "only a program's types are inferred");
    inferTypes(state);
    break;
  }
  return true;
}

Compilation Session::run(const Job &job, Breadcrumbs &breadcrumbs) {
  double start = cpuSeconds();
  JobState state{job, breadcrumbs, *context};
  tracer.watch(&state);
  if (load(state) && runPasses(state))
    finish(state);
  tracer.watch(nullptr);
  state.module = nullptr;
  state.result.cpuSeconds = cpuSeconds() - start;
  return std::move(state.result);
}

static bool staysInTosa(const Job &job) {
  return job.text.empty() && job.finish == Finish::Import &&
         llvm::all_of(job.passes, keepsTosa);
}

void LinkedCompiler::warmUp(llvm::StringRef topic) {
  if (!session) {
    session.emplace(makeContext(options.extension));
    if (!options.extension)
      tosaSession.emplace(makeTosaContext());
  }
  if (topic == kScheduleTopic) {
    if (scheduleSession)
      return;
    scheduleSession.emplace(makeContext([&](mlir::DialectRegistry &registry) {
      registerSchedules(registry);
      if (options.extension)
        options.extension(registry);
    }));
    for (const std::string &earlier : topics)
      scheduleSession->warmUp(earlier);
    return;
  }
  topics.push_back(topic.str());
  session->warmUp(topic);
  if (scheduleSession)
    scheduleSession->warmUp(topic);
  if (tosaSession && topic != kJitTopic)
    tosaSession->warmUp(topic);
}

std::string LinkedCompiler::serve(llvm::StringRef request,
                                  Breadcrumbs &breadcrumbs) {
  auto job = fromWire<Job>(request);
  bool hasSchedules = llvm::any_of(job.passes, isSchedule);
  // This child may be older than the topic.
  if (hasSchedules)
    warmUp(kScheduleTopic);
  std::optional<Session> &chosen = hasSchedules ? scheduleSession
                                   : tosaSession && staysInTosa(job)
                                       ? tosaSession
                                       : session;
  std::string reply = toWire(chosen->run(job, breadcrumbs));
  if (options.coverage)
    options.coverage->finishJob();
  return reply;
}

Compilation LinkedCompiler::run(const Job &job) {
  std::string lacking;
  if (job.text.empty())
    walk(job.program.body, [&](const Node &node) {
      if (isNew(node.op))
        lacking = nameOf(node.op);
    });
  if (!lacking.empty())
    return {.status = Status::Unsupported,
            .message = "MLIR " + linkedVersion() + " has no tosa." + lacking};
  if (job.finish == Finish::Execute)
    sandbox.warmUpFor(kJitTopic);
  // Collecting its patterns costs as much as ten cases.
  for (const Pass &pass : job.passes)
    if (pass.name() == stock::kCanonicalize)
      sandbox.warmUpFor(pass.text());
    else if (isSchedule(pass))
      sandbox.warmUpFor(kScheduleTopic);

  SandboxReply reply = sandbox.call(toWire(job), job.timeoutSeconds);
  if (reply.end == SandboxReply::End::Replied) {
    llvm::Expected<Compilation> answer = parseWire<Compilation>(reply.bytes);
    if (answer)
      return std::move(*answer);
    // A wild write may have come from an earlier job in the same process.
    sandbox.restart();
    return {.status = Status::ToolError,
            .message = llvm::toString(answer.takeError())};
  }

  Compilation result;
  result.status = reply.end == SandboxReply::End::Crashed ? Status::Crashed
                  : reply.end == SandboxReply::End::Hung  ? Status::Hung
                                                          : Status::ToolError;
  result.pass = reply.pass;
  result.step = parseStep(reply.stage);
  result.pattern = std::move(reply.pattern);
  result.op = std::move(reply.op);
  result.message = std::move(reply.bytes);
  result.stack = std::move(reply.stack);
  return result;
}

std::unique_ptr<Compiler> makeLinkedCompiler(const CompilerOptions &options) {
  return std::make_unique<LinkedCompiler>(options);
}

} // namespace tosafuzz
