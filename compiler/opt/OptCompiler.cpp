#include "compiler/opt/OptCompiler.h"

#include "compiler/diagnostics/Refusals.h"
#include "compiler/mlir/LinkedCompiler.h"
#include "compiler/mlir/Text.h"
#include "compiler/opt/GenericText.h"
#include "compiler/opt/OptProgram.h"
#include "compiler/opt/Properties.h"
#include "compiler/opt/ResultCache.h"
#include "passes/Lowering.h"
#include "passes/Schedules.h"
#include "support/Files.h"
#include "support/TemporaryFolder.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <deque>

namespace tosafuzz {
namespace {

constexpr size_t kBatchSize = 256;
constexpr size_t kMaxPrintedBytes = size_t(32) << 20;
/// All that the `shapes` oracle can try here.
constexpr llvm::StringLiteral kInferPass = "func.func(tosa-infer-shapes)";

Compilation unsupported(const llvm::Twine &reason) {
  return {.status = Status::Unsupported, .message = reason.str()};
}

bool hasOperation(llvm::StringRef text, llvm::StringRef prefix) {
  return text.contains(("\"" + prefix).str());
}

/// With no view into the program, the fuzzer is guided by which kinds of
/// operation, on which element types, the passes removed and added.
std::vector<uint32_t> featuresOf(llvm::StringRef before,
                                 llvm::StringRef after) {
  llvm::StringMap<int> change;
  auto count = [&](llvm::StringRef text, int step) {
    for (const OperationText &operation : scanOperations(text)) {
      llvm::StringRef type = operation.line.rtrim(")>");
      type = type.substr(type.find_last_of("x< (") + 1);
      change[(operation.name + " " + type).str()] += step;
    }
  };
  count(before, -1);
  count(after, 1);
  std::vector<uint32_t> features;
  for (const auto &[kind, difference] : change)
    if (difference != 0)
      features.push_back(llvm::xxh3_64bits(kind) + (difference > 0));
  llvm::sort(features);
  return features;
}

class OptCompiler final : public Compiler {
public:
  OptCompiler(std::unique_ptr<PassProgram> given,
              const CompilerOptions &options)
      : owned(std::move(given)), name(options.spec.id),
        linked(makeLinkedCompiler({.timeoutSeconds = options.timeoutSeconds,
                                   .extension = options.extension,
                                   .memoryBytes = options.memoryBytes})) {}

  Compilation run(const Job &job) override {
    llvm::Expected<Question> question = questionFor(job);
    if (!question)
      return unsupported(llvm::toString(question.takeError()));
    Answer answer = cache.ask(*question, job.timeoutSeconds);
    Compilation &compilation = answer.compilation;
    if (size_t(compilation.pass) < job.passes.size() &&
        isSchedule(job.passes[compilation.pass]))
      compilation.step = Step::ofPass(job.passes[compilation.pass].name());
    if (compilation.status == Status::Refused)
      excuseRefusal(job, compilation);
    if (job.trace) {
      bool stuck = compilation.status == Status::Crashed ||
                   compilation.status == Status::Hung;
      size_t count = stuck ? std::max(compilation.pass, 0) : job.passes.size();
      program.traceInto(
          compilation, question->text,
          llvm::ArrayRef(question->settings.passes).take_front(count));
    }
    if (compilation.status != Status::Done)
      return std::move(compilation);

    Compilation finished = finish(job, answer.text);
    if (finished.status != Status::Done)
      finished.pass = static_cast<int>(job.passes.size());
    if (finished.status == Status::Unsupported && job.reparse)
      checkReparse(job, answer.text, finished);
    finished.features = featuresOf(question->text, answer.text);
    finished.rewrites = std::move(compilation.rewrites);
    finished.texts = std::move(compilation.texts);
    finished.passSeconds = compilation.passSeconds;
    finished.cpuSeconds += compilation.cpuSeconds;
    return finished;
  }

  Capabilities capabilities() const override {
    return {.foldsAlone = false,
            .isExternal = true,
            .batchSize = program.takesBatches ? kBatchSize : 1,
            .mixesPipelines =
                program.takesMixedBatches || !program.takesBatches,
            .newestSpec = program.newestSpec};
  }

  const PassSet &passes() const override {
    if (!passSet)
      passSet.emplace([&](const PassInfo &row) {
        llvm::StringRef name = isSchedule(row.text)
                                   ? llvm::StringRef(stock::kRunSchedule)
                                   : row.name();
        // What is new about a row may be only an option.
        return program.mayHavePass(name) &&
               (!row.isNew || program.answer({"module {}", {{row.text}}},
                                             program.timeoutSeconds, false)
                                      .compilation.status == Status::Done);
      });
    return *passSet;
  }

  void prefetch(llvm::ArrayRef<Job> jobs) override {
    std::vector<Question> questions;
    printed.clear();
    std::vector<size_t> executed;
    for (const Job &job : jobs)
      if (auto question = llvm::expectedToOptional(questionFor(job))) {
        if (job.finish == Finish::Execute)
          executed.push_back(questions.size());
        if (job.finish == Finish::InferTypes)
          questions.push_back({question->text, {{kInferPass.str()}}});
        questions.push_back(std::move(*question));
      }
    cache.prefetch(questions);
    std::vector<Question> lowerings;
    for (size_t index : executed)
      if (const Answer *answer = cache.lookUp(questions[index]))
        if (std::optional<Question> lowering = loweringOf(answer->text))
          lowerings.push_back(std::move(*lowering));
    cache.prefetch(lowerings);
  }

  void restart() override {
    cache.bypassOnce();
    linked->restart();
  }

  std::string id() const override {
    return name.empty() ? program.version : name;
  }

private:
  llvm::Expected<Question> questionFor(const Job &job) {
    llvm::Expected<Passes> passes = withStoredSchedules(job.passes);
    if (!passes)
      return passes.takeError();
    PassSettings settings{program.theirPasses(*passes),
                          job.finish == Finish::RoundTrip, job.verify};
    for (const Pass &pass : settings.passes) {
      llvm::StringRef bare = pass.name();
      if (!pass.text().empty() &&
          (bare == kFoldPass || !program.mayHavePass(bare)))
        return llvm::createStringError("'" + program.path +
                                       "' has no pass named " + bare);
    }
    // No flag reaches an operator's own inference.
    if (job.finish == Finish::InferTypes &&
        llvm::all_of(job.program.types, std::mem_fn(&Type::isStatic)))
      return llvm::createStringError(
          "with --opt, only hidden sizes can be inferred");
    if (job.listPatterns)
      return llvm::createStringError("--opt cannot list patterns");
    if (llvm::Error error =
            disablePatterns(job.disabledPatterns, settings.passes))
      return error;
    return Question{job.text.empty()
                        ? textOf(job.program)
                        : toTheirSpelling(job.text, program.differences),
                    std::move(settings)};
  }

  /// The program reads schedules from a file.
  llvm::Expected<Passes> withStoredSchedules(const Passes &passes) {
    constexpr size_t kMaxLibraries = 4096;
    std::string library = libraryOf(passes);
    if (library.empty())
      return passes;
    if (!libraries || ++librariesWritten % kMaxLibraries == 0) {
      llvm::Expected<TemporaryFolder> folder =
          TemporaryFolder::create("tosafuzz-schedules");
      if (!folder)
        return folder.takeError();
      libraries.emplace(std::move(*folder));
    }
    std::string path =
        joinPath(libraries->path(),
                 llvm::utohexstr(llvm::xxh3_64bits(library)) + ".mlir");
    if (!pathExists(path))
      if (llvm::Error error = writeFile(path, inGenericSyntax(library)))
        return error;
    return withLibrary(passes, path);
  }

  /// Only `canonicalize` has an option for that, and it wants the full name
  /// that an earlier trace has shown.
  llvm::Error disablePatterns(llvm::ArrayRef<std::string> names,
                              Passes &passes) {
    if (names.empty())
      return llvm::Error::success();
    std::vector<std::string> labels;
    for (const std::string &pattern : names)
      if (std::string label = program.patternLabels->lookup(pattern);
          !label.empty())
        labels.push_back("\"" + label + "\"");
    if (labels.size() != names.size() || passes.empty() ||
        passes.back().name() != stock::kCanonicalize)
      return llvm::createStringError("--opt cannot disable these patterns");
    std::vector<std::string> options = passes.back().options();
    options.push_back("disable-patterns=" + llvm::join(labels, ","));
    passes.back() = passes.back().withOptions(options);
    return llvm::Error::success();
  }

  /// A prefetched program is wanted twice, and printing it is not cheap.
  const std::string &textOf(const Program &wanted) {
    for (const auto &[known, text] : printed)
      if (known == wanted)
        return text;
    if (printed.size() > kBatchSize ||
        (!printed.empty() &&
         printed.back().second.size() > kMaxPrintedBytes / kBatchSize))
      printed.clear();
    return printed
        .emplace_back(
            wanted, toTheirSpelling(printer.print(wanted), program.differences))
        .second;
  }

  /// A version may lack what ours has, or what the specification does not ask
  /// for.
  void excuseRefusal(const Job &job, Compilation &compilation) {
    bool optional =
        !job.text.empty() ||
        checkProgram(job.program).conformance == Conformance::BeyondSpec;
    if ((optional && isAboutUnknownOperation(compilation.message)) ||
        ((optional || isAboutSpelling(compilation.message)) &&
         linked->run({job.program, job.text}).status == Status::Done)) {
      compilation.status = Status::Unsupported;
      compilation.message = "'" + program.path +
                            "' cannot read the program: " + compilation.message;
    }
  }

  /// Output that we cannot read is the program's fault if it cannot either.
  void checkReparse(const Job &job, llvm::StringRef output,
                    Compilation &finished) {
    if (job.passes.empty() || !hasOperation(output, "builtin.module"))
      return;
    Compilation again =
        program.answer({output.str()}, program.timeoutSeconds, false)
            .compilation;
    if (again.status != Status::Refused || isAboutSpelling(again.message))
      return;
    finished = std::move(again);
    finished.status = Status::InvalidIR;
    finished.pass = static_cast<int>(job.passes.size()) - 1;
    finished.step = Step::ofPass(job.passes.back().name());
  }

  /// The rest of the way to the LLVM dialect, if there is any and the program
  /// has the passes. None of them takes quantized types.
  std::optional<Question> loweringOf(llvm::StringRef text) const {
    if (!hasOperation(text, "func.func") || text.contains("!quant.") ||
        !program.hasPass("convert-func-to-llvm"))
      return std::nullopt;
    bool hasFp8 = text.contains("f8E");
    if (hasFp8 && !program.hasPass("convert-arith-to-apfloat"))
      return std::nullopt;
    Question question{text.str(), {passesToLLVM(hasFp8)}};
    llvm::erase_if(question.settings.passes, [&](const Pass &pass) {
      return !program.hasPass(pass.name());
    });
    return question;
  }

  Compilation finish(const Job &job, llvm::StringRef output) {
    if (job.forbidTosa && hasOperation(output, "tosa.")) {
      Compilation checked =
          linked->run({.text = toOurSpelling(output), .forbidTosa = true});
      if (checked.status == Status::PassFailed) {
        checked.step = job.passes.empty()
                           ? Stage::None
                           : Step::ofPass(job.passes.back().name());
        return checked;
      }
    }
    switch (job.finish) {
    case Finish::Nothing:
    case Finish::InferTypes:
      return {};
    case Finish::RoundTrip:
      return program.checksRoundTrips()
                 ? Compilation()
                 : unsupported("--opt has no --verify-roundtrip");
    case Finish::Execute:
      return execute(job, output);
    default:
      return finishHere(job, output, job.finish);
    }
  }

  Compilation execute(const Job &job, llvm::StringRef output) {
    std::optional<Question> lowering = loweringOf(output);
    if (!lowering)
      // Short of the LLVM dialect, the linked lowering could be at fault.
      return finishHere(job, output,
                        hasOperation(output, "func.func") ? Finish::Interpret
                                                          : Finish::Execute);
    Answer lowered = cache.ask(*lowering, job.timeoutSeconds);
    // Only the job's own passes have to succeed.
    if (lowered.compilation.status == Status::PassFailed)
      lowered.compilation.status = Status::Unsupported;
    if (lowered.compilation.status != Status::Done)
      return std::move(lowered.compilation);
    if (hasOperation(lowered.text, "tosa."))
      return unsupported("'" + program.path + "' does not lower all of TOSA");
    Compilation finished = finishHere(job, lowered.text, Finish::Execute);
    finished.cpuSeconds += lowered.compilation.cpuSeconds;
    return finished;
  }

  Compilation finishHere(const Job &job, llvm::StringRef output, Finish how) {
    std::string text = toOurSpelling(output);
    if (std::optional<std::string> why = properties.whyUnknown(*linked, text))
      return unsupported(*why);
    // The program has verified it, and may know rows that our verifier lacks.
    bool isNewer = program.newestSpec > kSpec1_0 &&
                   defaultTargetOf(job.program).version > kSpec1_0;
    Compilation finished = linked->run({.program = job.program,
                                        .text = std::move(text),
                                        .inputs = job.inputs,
                                        .finish = how,
                                        .optLevel = job.optLevel,
                                        .verify = job.verify && !isNewer,
                                        .timeoutSeconds = job.timeoutSeconds,
                                        .moreInputs = job.moreInputs});
    bool ranTheirCode =
        finished.step == Stage::Run || (finished.step == Stage::Interpret &&
                                        finished.status != Status::Crashed);
    if (finished.status == Status::Done || ranTheirCode ||
        finished.status == Status::Undefined ||
        finished.status == Status::ToolError ||
        finished.status == Status::Unsupported)
      return finished;
    finished.status = Status::Unsupported;
    finished.message = "MLIR " + linkedVersion() + " cannot take over from '" +
                       program.path + "': " + finished.message;
    return finished;
  }

  std::unique_ptr<PassProgram> owned;
  const PassProgram &program = *owned;
  mutable std::optional<PassSet> passSet;
  std::string name;
  std::unique_ptr<Compiler> linked;
  ResultCache cache{program, *linked};
  Printer printer;
  std::deque<std::pair<Program, std::string>> printed;
  PropertyChecker properties;
  std::optional<TemporaryFolder> libraries;
  size_t librariesWritten = 0;
};

} // namespace

llvm::Expected<std::unique_ptr<Compiler>>
makeOptCompiler(const CompilerOptions &options) {
  llvm::Expected<OptProgram> program = OptProgram::probe(options);
  if (!program)
    return program.takeError();
  return compilerAround(std::make_unique<OptProgram>(std::move(*program)),
                        options);
}

std::unique_ptr<Compiler> compilerAround(std::unique_ptr<PassProgram> program,
                                         const CompilerOptions &options) {
  return std::make_unique<OptCompiler>(std::move(program), options);
}

} // namespace tosafuzz
