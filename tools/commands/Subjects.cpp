#include "tools/commands/Subjects.h"

#include "compiler/opt/Translate.h"
#include "corpus/CaseReader.h"
#include "generators/Generator.h"
#include "generators/grow/Inputs.h"
#include "support/Files.h"
#include "tosa/io/Npy.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <CLI/CLI.hpp>

#include "support/Quoting.h"
#include "triage/check/Parts.h"
#include <set>

namespace tosafuzz {
namespace {

Subject unreadable(llvm::StringRef file, llvm::Error error) {
  Subject subject{file.str()};
  subject.source.location = file;
  // The location is printed anyway.
  std::string message = llvm::toString(std::move(error));
  llvm::StringRef cause = message;
  cause.consume_front("'" + file.str() + "': ");
  subject.source.error = cause;
  return subject;
}

std::vector<Subject> readSubjects(const std::string &file,
                                  const SubjectFlags &flags,
                                  const CompilerOptions &compiler) {
  llvm::Expected<std::string> bytes = readFile(file);
  if (!bytes)
    return {unreadable(file, bytes.takeError())};
  if (looksLikeCase(*bytes)) {
    llvm::Expected<Case> testCase = parseCase(*bytes);
    if (!testCase)
      return {unreadable(file, testCase.takeError())};
    Source source{file, "main"};
    const Graph &body = testCase->program.body;
    source.inputs.assign(testCase->inputs.begin(), testCase->inputs.end());
    source.inputs.resize(source.declaredArguments = body.arguments.size());
    source.expected.resize(source.declaredResults = body.results.size());
    return {{file, std::move(source), std::move(*testCase)}};
  }
  std::vector<Subject> subjects;
  for (Source &source : readSourcesThrough(
           compiler, *bytes, file == "-" ? "<stdin>" : file,
           {flags.entry, flags.seed, compiler.extension, flags.takesParts})) {
    Case testCase{std::move(source.program)};
    testCase.target = source.target.value_or(Target());
    subjects.push_back({file, std::move(source), std::move(testCase)});
  }
  return subjects;
}

/// Completes the case. Returns a summary if it cannot be judged.
std::optional<Summary> prepare(Subject &subject, const SubjectFlags &flags,
                               const OracleFlags &oracleFlags,
                               uint64_t memoryBytes) {
  Source &source = subject.source;
  Case &testCase = subject.testCase;
  if (source.unsupported && flags.takesParts && !source.wholeText.empty())
    return std::nullopt;
  if (!source.error.empty())
    return refusal(source.unsupported ? Verdict::Unsupported : Verdict::Invalid,
                   source.error);
  testCase.target = oracleFlags.target(testCase.target);
  if (!flags.inputs.empty()) {
    auto given = readTensors(flags.inputs, testCase.program,
                             llvm::ArrayRef(testCase.program.body.arguments)
                                 .take_front(source.declaredArguments),
                             "--input");
    if (!given)
      return refusal(Verdict::Invalid, llvm::toString(given.takeError()));
    llvm::copy(*given, source.inputs.begin());
  }
  // An illegal program is never run, and may be too large to have inputs.
  if (!checkProgram(testCase.program, testCase.target).isLegal())
    return std::nullopt;
  if (Random random(flags.seed); flags.takesParts)
    if (auto zeros = llvm::expectedToOptional(
            placeholderInputs(testCase.program, source.inputs, random))) {
      testCase.inputs = std::move(*zeros);
      subject.isTooLarge =
          !fitsBudget(testCase, flags.budgetSeconds, memoryBytes);
      if (subject.isTooLarge)
        return std::nullopt;
    }
  Random random(flags.seed);
  auto inputs = drawInputs(testCase.program, source.inputs, random);
  if (!inputs)
    return refusal(source.verifierError.empty() ? Verdict::Unsupported
                                                : Verdict::Invalid,
                   llvm::toString(inputs.takeError()));
  testCase.inputs = std::move(*inputs);
  return std::nullopt;
}

std::string locationOf(const Subject &subject, uint32_t line) {
  llvm::StringRef location = subject.source.location;
  if (line == 0)
    return location.str();
  return location.rsplit(':').first.str() + ":" + std::to_string(line);
}

/// The share of the operators that were not cut out as the file was read.
double readShare(const Subject &subject) {
  auto checked = double(operatorCount(subject.testCase.program));
  size_t skipped = subject.source.skipped.size();
  return skipped == 0 ? 1 : checked / (checked + double(skipped));
}

void printJson(const Subject &subject, Summary summary) {
  const Examination &examination = summary.examination;
  Json findings = Json::array();
  for (const Finding &finding : examination.findings)
    findings.push_back(
        Json{{"signature", finding.signature},
             {"kind", nameOf(finding.failure.kind)},
             {"oracle", nameOf(finding.reduced.oracle)},
             {"pass", nameOf(finding.blame.step)},
             {"pattern", finding.blame.pattern},
             {"ops", finding.ops},
             {"message", finding.failure.message},
             {"beyond_spec", finding.failure.beyondSpec},
             {"flaky", finding.flaky},
             {"family", finding.family},
             {"priority", finding.priority},
             {"known", summary.known.contains(finding.signature)}});
  Json line = std::move(summary.fields);
  line["file"] = subject.file;
  line["location"] = locationOf(subject, examination.line);
  line["function"] = subject.source.function;
  line["verdict"] = nameOf(examination.verdict);
  line["reason"] = examination.reason;
  line["findings"] = std::move(findings);
  line["beyond_spec"] = examination.beyondSpec;
  if (examination.beyondSpec)
    line["beyond_spec_reason"] = examination.whyBeyondSpec;
  line["skipped"] = examination.skipped;
  line["warnings"] = subject.source.warnings;
  line["checked_share"] = readShare(subject) * examination.checkedShare;
  line["shrunk_share"] = readShare(subject) * examination.shrunkShare;
  line["out_of_time"] = examination.ranOutOfTime;
  line["inputs_tried"] = examination.inputsTried;
  line["inputs_unpredictable"] = examination.inputsUnpredictable;
  line["exhaustive"] = examination.exhaustive;
  llvm::outs() << jsonText(line) << "\n";
}

void printText(const Subject &subject, const Summary &summary) {
  const Examination &examination = summary.examination;
  llvm::raw_ostream &out = llvm::outs();
  out << locationOf(subject, examination.line) << ": "
      << nameOf(examination.verdict);
  if (examination.beyondSpec)
    out << " (beyond_spec)";
  if (examination.verdict != Verdict::Finding && !examination.reason.empty())
    out << ": " << examination.reason;
  out << "\n";
  if (examination.beyondSpec)
    out << "  beyond the specification: " << examination.whyBeyondSpec << "\n";
  for (const Finding &finding : examination.findings) {
    const Blame &blame = finding.blame;
    out << "  " << finding.signature << (finding.flaky ? " (flaky)" : "")
        << (summary.known.contains(finding.signature) ? " (known)" : "")
        << "\n    " << oneLine(finding.failure.message) << "\n    priority "
        << finding.priority << ", family " << oneLine(finding.family) << "\n";
    if (blame.step != Stage::None)
      out << "    in " << nameOf(blame.step)
          << (blame.pattern.empty() ? "" : ", by ") << blame.pattern
          << "; reduces to "
          << (finding.ops.empty() ? "no operator"
                                  : llvm::join(finding.ops, ", "))
          << "\n";
  }
  for (const std::string &note : examination.skipped)
    if (note != examination.reason)
      out << "  not judged by " << note << "\n";
  if (const std::vector<std::string> &skipped = subject.source.skipped;
      !skipped.empty())
    out << llvm::formatv(
        "  checked {0:P0} of the operators; fresh inputs stand for {1}\n",
        readShare(subject) * examination.checkedShare,
        llvm::join(std::set<std::string>(skipped.begin(), skipped.end()),
                   ", "));
  if (subject.isTooLarge)
    out << llvm::formatv(
        "  too large to check whole: checked {0:P0} of the operators in parts, "
        "on drawn inputs, and {1:P0} at smaller sizes\n",
        readShare(subject) * examination.checkedShare,
        readShare(subject) * examination.shrunkShare);
  if (examination.ranOutOfTime)
    out << "  the --budget ran out, so not every pipeline was tried on every "
           "operator\n";
  for (const std::string &line : summary.lines)
    out << "  " << line << "\n";
}

int statusOf(Verdict verdict) {
  if (verdict == Verdict::Pass || verdict == Verdict::Disputed)
    return kExitPass;
  if (verdict == Verdict::Finding)
    return kExitFinding;
  return verdict == Verdict::Invalid ? kExitUsage : kExitUnjudged;
}

} // namespace

void SubjectFlags::addTo(CLI::App &app) {
  app.add_option("files", files,
                 "MLIR text or bytecode, or a case.json; - is standard input")
      ->type_name("FILE")
      ->required();
  app.add_option("--entry", entry,
                 "The function to take (default: every public one)")
      ->type_name("NAME");
  app.add_option("--input", inputs,
                 "A .npy file for the next argument; give one for each")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option("--seed", seed, "Draws the inputs that are not given")
      ->type_name("S")
      ->transform(wholeNumber());
  app.add_flag("--json", json, "Print one line of JSON per program");
}

Summary refusal(Verdict verdict, std::string reason, uint32_t line) {
  return {{verdict, std::move(reason), line}};
}

llvm::Expected<std::vector<Tensor>>
readTensors(llvm::ArrayRef<std::string> paths, const Program &program,
            llvm::ArrayRef<ValueId> values, llvm::StringRef flag) {
  if (paths.size() != values.size())
    return llvm::createStringError(
        llvm::formatv("the function needs {0} {1} file(s), but {2} are given",
                      values.size(), flag, paths.size()));
  std::vector<Tensor> tensors;
  for (auto [path, id] : llvm::zip(paths, values)) {
    const Type &type = program.types[id];
    llvm::Expected<std::string> bytes = readFile(path);
    if (!bytes)
      return bytes.takeError();
    llvm::Expected<Tensor> tensor = parseNpy(*bytes, type.element);
    if (!tensor)
      return llvm::createFileError(path, tensor.takeError());
    // A result of the wrong shape is a wrong result, for the judge to report.
    if (flag == "--input" && !type.admits(tensor->shape()))
      return llvm::createStringError(
          "'" + path + "' holds a " + toString(tensor->type()) +
          ", but the argument is a " + toString(type));
    tensors.push_back(std::move(*tensor));
  }
  return tensors;
}

int forEachSubject(const SubjectFlags &flags, const OracleFlags &oracleFlags,
                   const CompilerOptions &compiler,
                   llvm::function_ref<Summary(const Subject &)> judge) {
  int status = kExitPass;
  for (const std::string &file : flags.files)
    for (Subject &subject : readSubjects(file, flags, compiler)) {
      for (const std::string &warning : subject.source.warnings)
        llvm::errs() << warning << "\n";
      std::optional<Summary> refused =
          prepare(subject, flags, oracleFlags, compiler.memoryBytes);
      Summary summary = refused ? std::move(*refused) : judge(subject);
      const Examination &examination = summary.examination;
      status = worstStatus(status, statusOf(examination.verdict));
      if (examination.verdict == Verdict::Invalid)
        llvm::errs() << locationOf(subject, examination.line)
                     << ": error: " << examination.reason << "\n";
      if (flags.json)
        printJson(subject, std::move(summary));
      else if (examination.verdict != Verdict::Invalid)
        printText(subject, summary);
      llvm::outs().flush();
    }
  return status;
}

} // namespace tosafuzz
