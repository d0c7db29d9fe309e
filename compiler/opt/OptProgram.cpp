#include "compiler/opt/OptProgram.h"

#include "compiler/diagnostics/Messages.h"
#include "compiler/opt/Answers.h"
#include "compiler/opt/Trace.h"
#include "support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace tosafuzz {
namespace {

/// Its generic form is the same in every version since TOSA 1.0.
constexpr llvm::StringLiteral kTrivialModule = R"(
"func.func"() <{function_type = () -> tensor<2xi32>, sym_name = "main"}> ({
  %0 = "tosa.const"() <{values = dense<7> : tensor<2xi32>}> : () -> tensor<2xi32>
  "func.return"(%0) : (tensor<2xi32>) -> ()
}) : () -> ())";

constexpr llvm::StringLiteral kInputMarker = "// -----\n";
constexpr llvm::StringLiteral kOutputMarker = "// tosafuzz: next part";
/// Spaces after the marker overflow the buffer of the program's standard
/// output, so that a crash loses no finished part.
constexpr size_t kMarkerPadding = 4096;

/// A short `--timeout` is meant for passes, and must not fail the probe.
constexpr double kMinProbeSeconds = 5;

bool showsMain(llvm::StringRef text) {
  return text.contains("func") && text.contains("main") &&
         text.count('{') == text.count('}');
}

/// The first line that is no part of the trivial module, such as a banner.
llvm::StringRef strayLineIn(llvm::StringRef text) {
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    line = line.trim();
    if (!line.empty() &&
        llvm::none_of(
            std::array{"\"", "%", "}", "#", "^", "//", "{-#", "module", "func.",
                       "return"},
            [&](const char *start) { return line.starts_with(start); }))
      return line;
  }
  return "";
}

llvm::StringSet<> flagsOf(LimitedRunner &runner, const std::string &path,
                          double timeoutSeconds) {
  std::string help = runner
                         .run({path, "--help"},
                              {"", std::max(timeoutSeconds, kMinProbeSeconds)})
                         .out;
  llvm::StringSet<> flags;
  for (llvm::StringRef line : llvm::split(help, '\n'))
    if (line = line.ltrim(); line.consume_front("--"))
      flags.insert(line.take_front(line.find_first_of(" =[")));
  return flags;
}

std::string versionIn(llvm::StringRef banner, llvm::StringRef path) {
  llvm::StringRef version =
      banner.split("LLVM version ").second.take_until([](char c) {
        return llvm::isSpace(c);
      });
  return version.empty() ? fileNameOf(path) : version.str();
}

std::string pipelineOf(llvm::ArrayRef<Pass> passes) {
  std::vector<std::string> present = textsOf(passes);
  llvm::erase(present, "");
  return "builtin.module(" + llvm::join(present, ",") + ")";
}

void probeBatches(OptProgram &program) {
  // The pass shows that it ran by removing the first part's dead function.
  std::string withDeadCode =
      kTrivialModule.str() + "\nfunc.func private @dead()";
  std::vector<std::string> parts =
      program
          .callOnBatch({asReproducer(withDeadCode, {"symbol-dce"}, true),
                        asReproducer(withDeadCode, {}, true)},
                       {}, {kRunReproducer.str()})
          .outputs;
  program.takesBatches = parts.size() == 2 && llvm::all_of(parts, showsMain);
  program.takesMixedBatches = program.takesBatches &&
                              !llvm::StringRef(parts[0]).contains("dead") &&
                              llvm::StringRef(parts[1]).contains("dead");
  if (program.takesBatches)
    return;
  parts = program.callOnBatch({kTrivialModule, kTrivialModule}, {}, {}).outputs;
  program.takesBatches = parts.size() == 2 && llvm::all_of(parts, showsMain);
}

} // namespace

std::string asReproducer(llvm::StringRef text, llvm::ArrayRef<Pass> passes,
                         bool verifyEach) {
  std::string result = text.str();
  llvm::raw_string_ostream out(result);
  out << "\n{-# external_resources: {mlir_reproducer: {pipeline: \"";
  llvm::printEscapedString(pipelineOf(passes), out);
  out << "\", verify_each: " << (verifyEach ? "true" : "false") << "}} #-}";
  return result;
}

llvm::Expected<OptProgram> OptProgram::probe(const CompilerOptions &options) {
  const std::string &path = options.spec.command;
  double timeoutSeconds = options.timeoutSeconds;
  OptProgram program;
  program.path = path;
  program.timeoutSeconds = timeoutSeconds;
  program.runner = std::make_shared<LimitedRunner>(options.memoryBytes);
  double patience = std::max(timeoutSeconds, kMinProbeSeconds);
  auto echo = [&](llvm::StringRef text) {
    return program.call({}, {}, {text.str(), patience});
  };

  ProcessResult trivial =
      program.call({}, {}, {kTrivialModule.str(), patience}, Start::Cold);
  if (trivial.end == ProcessResult::End::Failed)
    return llvm::createStringError("cannot run '" + path +
                                   "': " + trivial.ending);
  if (!trivial.succeeded() || !showsMain(trivial.out))
    return llvm::createStringError(
        "'" + path +
        "' does not work like mlir-opt: given a trivial TOSA 1.0 module on "
        "standard input, it did not print it on standard output (" +
        summaryOf(trivial) + ")");

  if (llvm::StringRef stray = strayLineIn(trivial.out); !stray.empty())
    return llvm::createStringError(
        "'" + path + "' prints more than IR on standard output: '" +
        stray.take_front(80) + "'; a wrapper can send that to standard error");

  program.startSeconds = trivial.cpuSeconds;
  program.flags = flagsOf(*program.runner, path, timeoutSeconds);
  program.version = versionIn(
      program.runner->run({path, "--version"}, {"", patience}).out, path);

  auto accepts = [&](llvm::StringRef text) {
    ProcessResult result = echo(text);
    return result.succeeded() && !llvm::StringRef(result.out).trim().empty();
  };
  program.probeDifferences(accepts);

  if (program.hasFlag("output-split-marker"))
    probeBatches(program);
  return program;
}

std::vector<std::string> tosaPassesOf(const CompilerOptions &options) {
  std::vector<std::string> passes;
  if (options.spec.kind != CompilerKind::Opt)
    return passes;
  LimitedRunner runner(options.memoryBytes);
  llvm::StringSet<> flags =
      flagsOf(runner, options.spec.command, options.timeoutSeconds);
  for (llvm::StringRef flag : flags.keys())
    if (flag.starts_with("tosa-"))
      passes.push_back(flag.str());
  llvm::sort(passes);
  return passes;
}

Answer OptProgram::answer(const Question &question, double seconds,
                          bool confirming) const {
  return askAlone(*this, question, seconds, confirming);
}

std::vector<std::optional<Answer>> OptProgram::answerAll(
    llvm::ArrayRef<Question> questions,
    llvm::function_ref<Compilation(const Question &)> runLinked) const {
  return askTogether(*this, questions, runLinked);
}

void OptProgram::traceInto(Compilation &compilation, std::string text,
                           llvm::ArrayRef<Pass> passes) const {
  trace(*this, std::move(text), passes, compilation);
}

bool OptProgram::mayHavePass(llvm::StringRef name) const {
  return !hasFlag("pass-pipeline") || hasFlag(name);
}

Passes OptProgram::theirPasses(llvm::ArrayRef<Pass> ours) const {
  bool validateTakesTarget = hasFlag("tosa-validate") && hasFlag("extension") &&
                             !hasFlag("tosa-attach-target");
  return validateTakesTarget ? withTargetAsOptions(ours)
                             : PassProgram::theirPasses(ours);
}

ProcessResult OptProgram::call(llvm::ArrayRef<Pass> passes,
                               llvm::ArrayRef<std::string> optionalFlags,
                               ProcessOptions options, Start start) const {
  std::vector<std::string> arguments{path, "--mlir-print-op-generic"};
  if (!llvm::is_contained(optionalFlags, kRunReproducer))
    arguments.push_back("--pass-pipeline=" + pipelineOf(passes));
  auto offer = [&](llvm::StringRef flag) {
    if (hasFlag(flag.ltrim('-').split('=').first))
      arguments.push_back(flag.str());
  };
  offer("--mlir-disable-threading");
  llvm::for_each(optionalFlags, offer);
  options.warmStart = start == Start::Warm;
  return runner->run(arguments, std::move(options));
}

OptProgram::Batch
OptProgram::callOnBatch(llvm::ArrayRef<llvm::StringRef> texts,
                        llvm::ArrayRef<Pass> passes,
                        std::vector<std::string> optionalFlags) const {
  Batch batch;
  std::string input;
  size_t line = 1;
  size_t longest = 0;
  for (llvm::StringRef text : texts) {
    batch.firstLines.push_back(line);
    std::string part = (input.empty() ? "" : kInputMarker).str() + text.str();
    input += part + "\n";
    longest = std::max(longest, text.size());
    line += llvm::count(part, '\n') + 1;
  }
  optionalFlags.emplace_back("--split-input-file");
  optionalFlags.push_back("--output-split-marker=" + kOutputMarker.str() +
                          std::string(kMarkerPadding, ' '));
  // A batch that runs out of time keeps its finished parts, and no finding
  // rests on it. So its limits are short, which makes a hang cheap.
  batch.process = call(passes, optionalFlags,
                       {.input = input,
                        .timeoutSeconds = 1 + ampleSeconds(input.size()),
                        .silenceSeconds = ampleSeconds(longest),
                        .environment = {kRawStackDumps.str()}});

  for (llvm::StringRef part : llvm::split(batch.process.out, kOutputMarker))
    batch.outputs.push_back(part.trim().str());
  if (batch.outputs.size() > texts.size())
    // A text had a marker in it, so nothing can be matched up.
    batch.outputs.clear();
  else if (batch.outputs.size() < texts.size() || troubleWith(batch.process))
    batch.outputs.pop_back();
  return batch;
}

} // namespace tosafuzz
