// `tosafuzz eval`: runs the reference evaluator, and judges given results.

#include "oracles/Reference.h"
#include "support/Files.h"
#include "tools/commands/ProgressBar.h"
#include "tools/commands/Subjects.h"
#include "tosa/io/Npy.h"

#include "llvm/Support/FormatVariadic.h"

#include <CLI/CLI.hpp>

namespace tosafuzz {
namespace {

struct Flags {
  SubjectFlags subjects;
  OracleFlags target;
  CompilerOptions compiler;
  std::vector<std::string> outputs;
  std::vector<std::string> actuals;
};

constexpr int64_t kShownElements = 32;

Evaluation evaluateWithBar(const Case &testCase, bool nominal) {
  ProgressBar bar;
  EvalOptions options;
  options.nominal = nominal;
  options.progress = [&](double share) { bar.update("evaluating", share); };
  return evaluate(testCase.program, testCase.inputs, options);
}

void describeResults(llvm::ArrayRef<Allowed> results, Summary &summary) {
  Json described = Json::array();
  int64_t tight = 0;
  int64_t total = 0;
  for (auto [index, result] : llvm::enumerate(results)) {
    std::string type = toString(Type{result.element(), result.shape()});
    std::string line = llvm::formatv("result {0}: {1} [", index, type);
    Json elements = Json::array();
    for (int64_t i = 0; i < std::min(result.size(), kShownElements); ++i) {
      line += (i == 0 ? "" : ", ") + result.describe(i);
      elements.push_back(result.describe(i));
    }
    summary.lines.push_back(line +
                            (result.size() > kShownElements ? ", ...]" : "]"));
    described.push_back(Json{{"type", type}, {"allowed", std::move(elements)}});
    tight += result.tightCount();
    total += result.size();
  }
  summary.fields["results"] = std::move(described);
  double share = total == 0 ? 1 : double(tight) / double(total);
  summary.fields["tight_share"] = share;
  if (share < 1)
    summary.lines.push_back(
        llvm::formatv("{0:P1} of the elements are bounded tightly", share));
}

llvm::Error writeResults(const Subject &subject,
                         llvm::ArrayRef<std::string> paths) {
  if (paths.size() != subject.source.declaredResults)
    return llvm::createStringError(llvm::formatv(
        "the function needs {0} --output file(s), but {1} are given",
        subject.source.declaredResults, paths.size()));
  Evaluation run = evaluateWithBar(subject.testCase, /*nominal=*/true);
  if (run.stop)
    return llvm::createStringError(run.stop->message);
  for (auto [path, result] : llvm::zip(paths, run.results))
    if (llvm::Error error = writeFile(path, toNpy(result.representative())))
      return error;
  return llvm::Error::success();
}

void judgeGiven(const Case &testCase, const Evaluation &evaluation,
                llvm::ArrayRef<std::optional<Tensor>> given, Summary &summary) {
  // A result that is not given cannot be wrong.
  std::vector<Tensor> results;
  for (auto [tensor, allowed] : llvm::zip(given, evaluation.results))
    results.push_back(tensor ? *tensor : allowed.representative());
  Judgement judgement =
      judgeResults(testCase.program, testCase.inputs, evaluation, results);
  Examination &examination = summary.examination;
  if (judgement.disputed)
    examination.verdict = Verdict::Disputed;
  for (const WrongResult &wrong : judgement.wrong) {
    examination.verdict = Verdict::Finding;
    Finding &finding = examination.findings.emplace_back();
    finding.signature =
        "miscompile/given-result-" + std::to_string(wrong.result);
    finding.failure.message = toString(wrong);
  }
}

Summary run(const Subject &subject, const Flags &flags) {
  const Case &testCase = subject.testCase;
  const Program &program = testCase.program;
  Legality legality = checkProgram(program, testCase.target);
  if (!legality.isLegal())
    return refusal(Verdict::Invalid, toString(legality.violations.front()),
                   legality.violations.front().line);
  std::vector<std::optional<Tensor>> given = subject.source.expected;
  if (!flags.actuals.empty()) {
    auto actuals = readTensors(flags.actuals, program,
                               llvm::ArrayRef(program.body.results)
                                   .take_front(subject.source.declaredResults),
                               "--actual");
    if (!actuals)
      return refusal(Verdict::Invalid, llvm::toString(actuals.takeError()));
    llvm::copy(*actuals, given.begin());
  }
  bool judging = llvm::any_of(
      given, [](const auto &tensor) { return tensor.has_value(); });
  if (judging && !subject.source.skipped.empty())
    return refusal(Verdict::Unsupported,
                   "the given results cannot be judged, because " +
                       subject.source.skipped.front() + " cannot be evaluated");
  if (judging && subject.source.elidedConstants != 0)
    return refusal(
        Verdict::Unsupported,
        "the given results cannot be judged, because weights are elided");
  Evaluation evaluation = evaluateWithBar(testCase, /*nominal=*/false);
  if (const std::optional<Stop> &stop = evaluation.stop)
    return refusal(verdictFor(*stop), stop->message, stop->violation.line);
  if (!flags.outputs.empty())
    if (llvm::Error error = writeResults(subject, flags.outputs))
      return refusal(Verdict::Invalid, llvm::toString(std::move(error)));
  Summary summary;
  summary.examination.beyondSpec =
      legality.conformance == Conformance::BeyondSpec;
  summary.examination.whyBeyondSpec = legality.reason;
  describeResults(evaluation.results, summary);
  if (judging)
    judgeGiven(testCase, evaluation, given, summary);
  if (!subject.source.skipped.empty()) {
    summary.examination.verdict = Verdict::Unsupported;
    summary.examination.reason =
        subject.source.skipped.front() + " cannot be evaluated";
  }
  return summary;
}

} // namespace

Command addEvalCommand(CLI::App &app, const Extension &extension) {
  CLI::App *command = app.add_subcommand(
      "eval",
      "Show the results that the specification allows, or judge given ones");
  command->footer(R"(Examples:
  tosafuzz eval program.mlir
  tosafuzz eval model.mlir --input image.npy --output scores.npy
  tosafuzz eval model.mlir --input image.npy --actual from-device.npy)");
  auto flags = std::make_shared<Flags>();
  flags->compiler.extension = extension;
  flags->subjects.addTo(*command);
  command
      ->add_option(
          "--output", flags->outputs,
          "Write the next result, rounded to nearest, to this .npy file")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command
      ->add_option("--actual", flags->actuals,
                   "Judge this .npy file as the next result")
      ->type_name("FILE")
      ->allow_extra_args(false);
  addCompilerFlag(
      *command, "--compiler", CompilerKind::Shipped, flags->compiler.spec,
      "Read the file through this compiler if the linked MLIR cannot")
      ->type_name("NAME");
  addCompilerFlag(*command, "--opt", CompilerKind::Opt, flags->compiler.spec,
                  "Read through this program what the linked MLIR cannot parse")
      ->type_name("PATH");
  flags->target.addTargetTo(*command);
  return {command, [flags] {
            return forEachSubject(
                flags->subjects, flags->target, flags->compiler,
                [&](const Subject &subject) { return run(subject, *flags); });
          }};
}

} // namespace tosafuzz
