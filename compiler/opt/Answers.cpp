#include "compiler/opt/Answers.h"

#include "compiler/diagnostics/Messages.h"
#include "compiler/diagnostics/Refusals.h"
#include "compiler/diagnostics/Wording.h"
#include "compiler/opt/Batches.h"
#include "compiler/opt/Trace.h"
#include "passes/Catalog.h"

namespace tosafuzz {
namespace {

/// A hang has had its full time by then. Further runs only look where it is.
double secondsToLocate(const OptProgram &program, llvm::StringRef text,
                       Status status) {
  return status == Status::Hung ? std::min(program.timeoutSeconds,
                                           program.ampleSeconds(text.size()))
                                : program.timeoutSeconds;
}

/// A script that ends in a pipe hides the exit status, but prints nothing.
/// A sanitizer may report and then go on.
bool gaveOutput(const ProcessResult &process) {
  return process.succeeded() && !llvm::StringRef(process.out).trim().empty() &&
         !troubleWith(process);
}

/// Whether a variant of the failing question succeeds.
using Trial = llvm::function_ref<bool(const Question &)>;

/// Finds out, by trials, where and how one module fails.
class Diagnosis {
public:
  Diagnosis(const OptProgram &program, const Question &question, Trial trial)
      : program(program), text(question.text), settings(question.settings),
        trial(trial) {}

  Compilation ofFailure(llvm::StringRef errors) {
    Diagnostic diagnostic = firstDiagnostic(errors);
    result.op = diagnostic.op;
    result.message = diagnostic.message;
    if (isAboutPipeline(errors)) {
      result.status = Status::Unsupported;
      result.message = program.path + " does not take these passes: " +
                       lastError(errors).str();
      return result;
    }
    if (!diagnostic.failedPass.empty() || mayHaveReachedPasses(errors))
      blame(diagnostic.failedPass);
    else
      stopAt(-1);

    if (result.pass >= 0)
      result.status =
          passReportedFailure() ? Status::PassFailed : Status::InvalidIR;
    else if (failedRoundTrip(errors))
      result.status = Status::InvalidIR;
    else
      result.status = Status::Refused;
    return result;
  }

  Compilation ofTrouble(Compilation trouble) {
    result = std::move(trouble);
    if (result.status == Status::ToolError) {
      result.message = "cannot run '" + program.path + "': " + result.message;
      return result;
    }
    ProcessResult watched = program.call(
        settings.passes, {"--mlir-print-ir-before-all", "--log-actions-to=-"},
        {.input = text.str(),
         .timeoutSeconds = secondsToLocate(program, text, result.status),
         .terminal = true,
         .environment = {kRawStackDumps.str()}});
    result.cpuSeconds += watched.cpuSeconds;
    blame(lastPassStarted(watched.err));
    if (result.pass < 0 && settings.roundTrip && gaveOutput(watched))
      result.step = Stage::RoundTrip;
    if (std::optional<Rewrite> pattern = interruptedPattern(watched.out)) {
      result.pattern = pattern->name;
      result.op = pattern->op;
    }
    return result;
  }

private:
  bool getsThrough(size_t passCount, bool verifyEach = true) {
    return trial(
        {text.str(),
         {.passes = llvm::ArrayRef(settings.passes).take_front(passCount),
          .verifyEach = verifyEach}});
  }

  /// No pass is named when the module fails to verify after a nested pipeline.
  bool mayHaveReachedPasses(llvm::StringRef errors) const {
    return !program.hasFlag("mlir-print-ir-after-failure") ||
           firstDiagnostic(errors).message.empty() ||
           llvm::any_of(settings.passes, [](const Pass &pass) {
             return !pass.anchors().empty();
           });
  }

  void stopAt(int pass) {
    result.pass = pass;
    result.step =
        pass < 0 ? Stage::Verify : Step::ofPass(settings.passes[pass].name());
  }

  /// Takes the pass of that name if there is just one. Otherwise it is the one
  /// that ends the shortest failing prefix.
  void blame(llvm::StringRef name) {
    auto isNamed = [&](const Pass &pass) {
      return !name.empty() && pass.name() == name;
    };
    if (llvm::count_if(settings.passes, isNamed) == 1)
      return stopAt(llvm::find_if(settings.passes, isNamed) -
                    settings.passes.begin());
    size_t passing = 0;
    size_t failing = settings.passes.size();
    while (passing < failing) {
      size_t middle = passing == 0 ? 0 : (passing + failing) / 2;
      if (getsThrough(middle))
        passing = middle + 1;
      else
        failing = middle;
    }
    stopAt(static_cast<int>(failing) - 1);
  }

  /// Otherwise it was the verifier that failed, after the pass.
  bool passReportedFailure() {
    return result.step == Step::ofPass(stock::kValidate) ||
           isFailedLegalization(result.message) ||
           !getsThrough(result.pass + 1, /*verifyEach=*/false);
  }

  bool failedRoundTrip(llvm::StringRef errors) {
    if (!settings.roundTrip || !isAboutRoundTrip(errors))
      return false;
    result.pass = static_cast<int>(settings.passes.size());
    result.step = Stage::RoundTrip;
    return true;
  }

  const OptProgram &program;
  llvm::StringRef text;
  const PassSettings &settings;
  Trial trial;
  Compilation result;
};

Answer answerOf(Compilation compilation, std::string text, double cpuSeconds) {
  compilation.cpuSeconds += cpuSeconds;
  compilation.passSeconds = cpuSeconds;
  return {std::move(compilation), std::move(text)};
}

bool succeedsAlone(const OptProgram &program, const Question &question,
                   double timeoutSeconds, double &cpuSeconds) {
  ProcessResult process =
      program.call(question.settings.passes, flagsFor(question.settings),
                   {.input = question.text,
                    .timeoutSeconds = timeoutSeconds,
                    .environment = {kRawStackDumps.str()}});
  cpuSeconds += process.cpuSeconds;
  return gaveOutput(process);
}

} // namespace

Answer askAlone(const OptProgram &program, const Question &question,
                double timeoutSeconds, bool confirming) {
  ProcessOptions options{question.text, timeoutSeconds};
  if (!confirming)
    options.environment = {kQuickStackDumps.str()};
  ProcessResult process = program.call(
      question.settings.passes, flagsFor(question.settings), options,
      confirming ? OptProgram::Start::Cold : OptProgram::Start::Warm);
  std::optional<Compilation> trouble = troubleWith(process);
  if (gaveOutput(process))
    return answerOf({}, std::move(process.out), process.cpuSeconds);

  if (trouble)
    timeoutSeconds = secondsToLocate(program, question.text, trouble->status);
  auto trial = [&](const Question &variant) {
    return succeedsAlone(program, variant, timeoutSeconds, process.cpuSeconds);
  };
  Diagnosis diagnosis(program, question, trial);
  Diagnostic diagnostic = firstDiagnostic(process.err);
  Compilation compilation;
  if (trouble)
    compilation = diagnosis.ofTrouble(std::move(*trouble));
  else if (!diagnostic.message.empty() || !diagnostic.failedPass.empty() ||
           isAboutPipeline(process.err))
    compilation = diagnosis.ofFailure(process.err);
  else
    compilation = {.status = Status::ToolError,
                   .message = "'" + program.path +
                              "' printed neither IR nor an error (" +
                              summaryOf(process) + ")"};
  compilation.output = outputOf(process);
  return answerOf(std::move(compilation), "", process.cpuSeconds);
}

/// The linked MLIR's account of a failure, if the program's looks the same.
static std::optional<Answer> linkedDiagnosis(const Reply &reply,
                                             const Compilation &known) {
  Diagnostic diagnostic = firstDiagnostic(reply.errors);
  bool died = known.status == Status::Crashed || known.status == Status::Hung;
  bool refused = known.status == Status::Refused ||
                 known.status == Status::PassFailed ||
                 known.status == Status::InvalidIR;
  // A message that names no line of the input cannot be matched with its part.
  bool complainsAlike =
      refused && (reply.errors.empty() ||
                  wordingOf(diagnostic.message) == wordingOf(known.message));
  if (reply.trouble ? !died : !complainsAlike)
    return std::nullopt;
  Compilation compilation = reply.trouble.value_or(Compilation{
      .status = known.status,
      .message = reply.errors.empty() ? known.message : diagnostic.message});
  compilation.pass = known.pass;
  compilation.step = known.step;
  compilation.pattern = known.pattern;
  compilation.stack = known.stack;
  compilation.op =
      reply.trouble || diagnostic.op.empty() ? known.op : diagnostic.op;
  Answer answer = answerOf(std::move(compilation), "", reply.cpuSeconds);
  answer.presumed = reply.errors.empty();
  return answer;
}

/// Replaces each reply that has no output by one that names the failing pass,
/// or by nothing.
static void repeatFailures(const OptProgram &program,
                           llvm::ArrayRef<Question> questions,
                           std::vector<std::optional<Reply>> &replies) {
  std::vector<Question> failing;
  std::vector<std::optional<Reply> *> places;
  for (auto [question, reply] : llvm::zip(questions, replies))
    if (reply && reply->output.empty()) {
      failing.push_back(question);
      places.push_back(&reply);
    }
  std::vector<std::optional<Reply>> again = runBatches(program, failing);
  for (auto [place, reply] : llvm::zip(places, again)) {
    if (reply && reply->output.empty() && reply->errors.empty())
      reply.reset();
    *place = std::move(reply);
  }
}

std::vector<std::optional<Answer>>
askTogether(const OptProgram &program, llvm::ArrayRef<Question> questions,
            llvm::function_ref<Compilation(const Question &)> runLinked) {
  // The linked MLIR accounts for most failures, so their dumps would go unread.
  std::vector<std::optional<Reply>> replies =
      runBatches(program, questions, Dumps::No);
  std::vector<std::optional<Answer>> answers(questions.size());
  for (auto [question, reply, answer] :
       llvm::zip(questions, replies, answers)) {
    if (!reply || !reply->output.empty())
      continue;
    answer = linkedDiagnosis(*reply, runLinked(question));
    if (answer || reply->errors.empty())
      reply.reset();
  }
  repeatFailures(program, questions, replies);

  // A dry run of each diagnosis lists the runs that it will ask for, so that
  // they can go into one more batch.
  std::vector<Question> trials;
  auto collect = [&](const Question &variant) {
    trials.push_back(variant);
    return !variant.settings.passes.empty();
  };
  for (auto [question, reply] : llvm::zip(questions, replies))
    if (reply && reply->output.empty())
      Diagnosis(program, question, collect).ofFailure(reply->errors);
  std::vector<std::optional<Reply>> outcomes =
      runBatches(program, trials, Dumps::No);

  for (auto [question, reply, answer] :
       llvm::zip(questions, replies, answers)) {
    if (!reply)
      continue;
    double &cpuSeconds = reply->cpuSeconds;
    auto trial = [&](const Question &variant) {
      for (auto [tried, outcome] : llvm::zip(trials, outcomes))
        if (outcome && (!outcome->output.empty() || !outcome->errors.empty()) &&
            tried == variant)
          return !outcome->output.empty();
      return succeedsAlone(program, variant, program.timeoutSeconds,
                           cpuSeconds);
    };
    Compilation compilation;
    if (reply->output.empty())
      compilation =
          Diagnosis(program, question, trial).ofFailure(reply->errors);
    answer =
        answerOf(std::move(compilation), std::move(reply->output), cpuSeconds);
  }
  return answers;
}

} // namespace tosafuzz
