#include "compiler/adapters/PassAdapter.h"

#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/PatternName.h"
#include "compiler/diagnostics/Refusals.h"

namespace tosafuzz {

namespace {

constexpr llvm::StringLiteral kEmptyModule = "module {}";
constexpr double kProbeSeconds = 5;
/// A job that needs more is asked again alone, with its whole time.
constexpr double kSecondsInBatch = 0.25;

Json jobFor(const Question &question) {
  std::vector<std::string> passes = textsOf(question.settings.passes);
  return {{"text", question.text},
          {"passes", passes},
          {"verify", question.settings.verifyEach},
          {"round_trip", question.settings.roundTrip}};
}

std::string textIn(const Json &fields, const char *key) {
  auto field = fields.find(key);
  return field != fields.end() && field->is_string() ? field->get<std::string>()
                                                     : "";
}

Answer answerFrom(AdapterReply reply, const Question &question) {
  Answer answer{std::move(reply.compilation), textIn(reply.fields, "text")};
  Compilation &result = answer.compilation;
  llvm::ArrayRef<Pass> passes = question.settings.passes;
  if (result.status == Status::Done && !answer.text.empty()) {
    result.pass = -1;
    return answer;
  }
  if (result.status == Status::Done || result.pass < -1 ||
      result.pass > std::ssize(passes))
    return {{.status = Status::ToolError,
             .message = "the adapter broke the protocol: its answer has no "
                        "text, or a step that is no pass of the job"}};
  result.step = result.pass < 0 ? Stage::Verify
                : result.pass < std::ssize(passes)
                    ? Step::ofPass(passes[result.pass].name())
                    : Stage::RoundTrip;
  result.pattern = patternOnStack(result.stack);
  return answer;
}

class PassAdapter final : public PassProgram {
public:
  explicit PassAdapter(std::unique_ptr<Adapter> given)
      : adapter(std::move(given)) {
    const Greeting &greeting = adapter->greeting();
    path = greeting.name;
    version = greeting.id();
    takesBatches = takesMixedBatches = greeting.batch > 1;
  }

  Answer answer(const Question &question, double seconds,
                bool confirming) const override {
    return answerFrom(adapter->ask(jobFor(question), seconds, confirming),
                      question);
  }

  std::vector<std::optional<Answer>>
  answerAll(llvm::ArrayRef<Question> questions,
            llvm::function_ref<Compilation(const Question &)>) const override {
    std::vector<Json> jobs;
    for (const Question &question : questions)
      jobs.push_back(jobFor(question));
    std::vector<std::optional<Answer>> answers(questions.size());
    for (auto [question, reply, answer] : llvm::zip(
             questions,
             adapter->askTogether(std::move(jobs),
                                  std::min(timeoutSeconds, kSecondsInBatch)),
             answers))
      if (reply)
        answer = answerFrom(std::move(*reply), question);
    return answers;
  }

  void traceInto(Compilation &compilation, std::string text,
                 llvm::ArrayRef<Pass> passes) const override {
    compilation.texts = {toOurSpelling(text)};
    for (auto [index, pass] : llvm::enumerate(passes)) {
      Json job = jobFor({text, {{pass}}});
      // Only the last pass is ever searched for a pattern.
      job["trace"] = index + 1 == passes.size();
      AdapterReply reply = adapter->ask(std::move(job), timeoutSeconds, false);
      for (const Json &applied :
           reply.fields.value("rewrites", Json::array())) {
        std::string label = textIn(applied, "pattern");
        std::string op = textIn(applied, "op");
        compilation.rewrites.push_back(
            {int(index), shortPatternName(label, op), op,
             toOurSpelling(textIn(applied, "before")),
             toOurSpelling(textIn(applied, "after"))});
        (*patternLabels)[compilation.rewrites.back().name] = label;
      }
      text = textIn(reply.fields, "text");
      if (reply.compilation.status != Status::Done || text.empty())
        return;
      compilation.texts.push_back(toOurSpelling(text));
    }
  }

  /// An adapter need not know its passes by name, so each is tried.
  bool hasPass(llvm::StringRef name) const override {
    auto [known, isNew] = probed.try_emplace(name);
    if (isNew) {
      Compilation tried =
          answer({kEmptyModule.str(), {{name.str()}}}, kProbeSeconds, false)
              .compilation;
      known->second =
          tried.status != Status::Unsupported || isAboutAnchor(tried.message);
    }
    return known->second;
  }

  bool checksRoundTrips() const override {
    return adapter->greeting().fields.value("round_trip", Json()) == true;
  }

private:
  std::unique_ptr<Adapter> adapter;
  mutable llvm::StringMap<bool> probed;
};

} // namespace

llvm::Expected<std::unique_ptr<PassProgram>>
passProgramOf(std::unique_ptr<Adapter> adapter, double timeoutSeconds) {
  auto program = std::make_unique<PassAdapter>(std::move(adapter));
  program->timeoutSeconds = timeoutSeconds;
  auto echo = [&](llvm::StringRef text) {
    return program->answer({text.str()}, kProbeSeconds, false).compilation;
  };
  if (Compilation trivial = echo(kEmptyModule); trivial.status != Status::Done)
    return llvm::createStringError(
        "the adapter '" + program->path +
        "' fails on an empty module: " + trivial.message);
  program->probeDifferences(
      [&](llvm::StringRef text) { return echo(text).status == Status::Done; });
  return program;
}

} // namespace tosafuzz
