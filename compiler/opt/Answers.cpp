#include "compiler/opt/Answers.h"

#include "compiler/diagnostics/Messages.h"
#include "compiler/diagnostics/Wording.h"
#include "compiler/opt/Batches.h"
#include "compiler/opt/Trace.h"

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
bool gaveOutput(const ProcessResult &process) {
  return process.succeeded() && !llvm::StringRef(process.out).trim().empty();
}

/// Whether a variant of the failing question succeeds.
using Trial = llvm::function_ref<bool(const Question &)>;

/// Finds out, by trials, where and how one module fails.
class Diagnosis {
public:
  Diagnosis(const OptProgram &program, const Question &question, Trial trial)
      : program(program), text(question.text), recipe(question.recipe),
        trial(trial) {}

  Compilation ofFailure(llvm::StringRef errors) {
    Complaint complaint = complaintIn(errors);
    result.op = complaint.op;
    result.message = complaint.message;
    if (isAboutPipeline(errors)) {
      result.status = Status::Unsupported;
      result.message =
          program.path + " does not take these passes: " +
          errors.rsplit("error: ").second.trim().split('\n').first.str();
      return result;
    }
    if (!complaint.failedPass.empty() || mayHaveReachedPasses(errors))
      blame(complaint.failedPass);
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
        recipe.passes, {"--mlir-print-ir-before-all", "--log-actions-to=-"},
        {.input = text.str(),
         .timeoutSeconds = secondsToLocate(program, text, result.status),
         .terminal = true});
    result.cpuSeconds += watched.cpuSeconds;
    blame(lastPassStarted(watched.err));
    if (result.pass < 0 && recipe.roundTrip && gaveOutput(watched))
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
         {.passes = llvm::ArrayRef(recipe.passes).take_front(passCount),
          .verifyEach = verifyEach}});
  }

  /// No pass is named when the module fails to verify after a nested pipeline.
  bool mayHaveReachedPasses(llvm::StringRef errors) const {
    return !program.hasFlag("mlir-print-ir-after-failure") ||
           !errors.contains("error: ") ||
           llvm::any_of(recipe.passes, [](const Pass &pass) {
             return !pass.anchors().empty();
           });
  }

  void stopAt(int pass) {
    result.pass = pass;
    result.step =
        pass < 0 ? Stage::Verify : Step::ofPass(recipe.passes[pass].name());
  }

  /// Takes the pass of that name if there is just one. Otherwise it is the one
  /// that ends the shortest failing prefix.
  void blame(llvm::StringRef name) {
    auto isNamed = [&](const Pass &pass) {
      return !name.empty() && pass.name() == name;
    };
    if (llvm::count_if(recipe.passes, isNamed) == 1)
      return stopAt(llvm::find_if(recipe.passes, isNamed) -
                    recipe.passes.begin());
    size_t passing = 0;
    size_t failing = recipe.passes.size();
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
    return result.step == Step::ofPass("tosa-validate") ||
           llvm::StringRef(result.message).starts_with("failed to legalize") ||
           !getsThrough(result.pass + 1, /*verifyEach=*/false);
  }

  bool failedRoundTrip(llvm::StringRef errors) {
    if (!recipe.roundTrip ||
        !(errors.contains("roundtrip") || errors.contains("round-trip")))
      return false;
    result.pass = static_cast<int>(recipe.passes.size());
    result.step = Stage::RoundTrip;
    return true;
  }

  const OptProgram &program;
  llvm::StringRef text;
  const Recipe &recipe;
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
      program.call(question.recipe.passes, flagsFor(question.recipe),
                   {.input = question.text,
                    .timeoutSeconds = timeoutSeconds});
  cpuSeconds += process.cpuSeconds;
  return gaveOutput(process);
}

} // namespace

Answer askAlone(const OptProgram &program, const Question &question,
                double timeoutSeconds) {
  ProcessResult process =
      program.call(question.recipe.passes, flagsFor(question.recipe),
                   {question.text, timeoutSeconds});
  if (gaveOutput(process))
    return answerOf({}, std::move(process.out), process.cpuSeconds);

  std::optional<Compilation> trouble = troubleWith(process);
  if (trouble)
    timeoutSeconds = secondsToLocate(program, question.text, trouble->status);
  auto trial = [&](const Question &variant) {
    return succeedsAlone(program, variant, timeoutSeconds, process.cpuSeconds);
  };
  Diagnosis diagnosis(program, question, trial);
  Complaint complaint = complaintIn(process.err);
  Compilation compilation;
  if (trouble)
    compilation = diagnosis.ofTrouble(std::move(*trouble));
  else if (!complaint.message.empty() || !complaint.failedPass.empty() ||
           isAboutPipeline(process.err))
    compilation = diagnosis.ofFailure(process.err);
  else
    compilation = {.status = Status::ToolError,
                   .message = "'" + program.path +
                              "' printed neither IR nor an error (" +
                              summaryOf(process) + ")"};
  return answerOf(std::move(compilation), "", process.cpuSeconds);
}

/// The understudy's account of a failure, if the program's looks the same.
static std::optional<Answer> borrowDiagnosis(const Reply &reply,
                                             const Compilation &known) {
  Complaint complaint = complaintIn(reply.errors);
  bool died = known.status == Status::Crashed || known.status == Status::Hung;
  bool refused = known.status == Status::Refused ||
                 known.status == Status::PassFailed ||
                 known.status == Status::InvalidIR;
  // A message that names no line of the input cannot be matched with its part.
  bool complainsAlike =
      refused && (reply.errors.empty() ||
                  wordingOf(complaint.message) == wordingOf(known.message));
  if (reply.trouble ? !died : !complainsAlike)
    return std::nullopt;
  Compilation compilation = reply.trouble.value_or(Compilation{
      .status = known.status,
      .message = reply.errors.empty() ? known.message : complaint.message});
  compilation.pass = known.pass;
  compilation.step = known.step;
  compilation.pattern = known.pattern;
  compilation.stack = known.stack;
  compilation.op =
      reply.trouble || complaint.op.empty() ? known.op : complaint.op;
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
            llvm::function_ref<Compilation(const Question &)> understudy) {
  // The understudy accounts for most failures, so their dumps would go unread.
  std::vector<std::optional<Reply>> replies =
      runBatches(program, questions, Dumps::No);
  std::vector<std::optional<Answer>> answers(questions.size());
  for (auto [question, reply, answer] :
       llvm::zip(questions, replies, answers)) {
    if (!reply || !reply->output.empty())
      continue;
    answer = borrowDiagnosis(*reply, understudy(question));
    if (answer || reply->errors.empty())
      reply.reset();
  }
  repeatFailures(program, questions, replies);

  // A rehearsal of each diagnosis collects its likely trials for one more
  // batch.
  std::vector<Question> trials;
  auto rehearse = [&](const Question &variant) {
    trials.push_back(variant);
    return !variant.recipe.passes.empty();
  };
  for (auto [question, reply] : llvm::zip(questions, replies))
    if (reply && reply->output.empty())
      Diagnosis(program, question, rehearse).ofFailure(reply->errors);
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
