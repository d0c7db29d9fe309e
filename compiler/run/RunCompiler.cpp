#include "compiler/run/RunCompiler.h"

#include "compiler/diagnostics/Messages.h"
#include "compiler/mlir/Text.h"
#include "support/Files.h"
#include "support/TemporaryFolder.h"
#include "tosa/io/Npy.h"

#include "compiler/LimitedRunner.h"
#include "compiler/diagnostics/Frames.h"
#include "tosa/spec/Legality.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

namespace tosafuzz {
namespace {

std::string npyPath(llvm::StringRef folder, llvm::StringRef stem,
                    size_t index) {
  return joinPath(folder, (stem + "-" + llvm::Twine(index) + ".npy").str());
}

/// Where one of Job::moreInputs goes, and its results.
std::string moreFolder(llvm::StringRef folder, size_t index) {
  return joinPath(folder, "more/" + std::to_string(index + 1));
}

llvm::Error writeInputs(llvm::StringRef folder, llvm::ArrayRef<Tensor> inputs) {
  for (auto [index, input] : llvm::enumerate(inputs))
    if (llvm::Error error =
            writeFile(npyPath(folder, "input", index), toNpy(input)))
      return error;
  return llvm::Error::success();
}

llvm::Error writeJob(llvm::StringRef folder, const Job &job) {
  if (llvm::Error error = writeInputs(folder, job.inputs))
    return error;
  for (auto [index, inputs] : llvm::enumerate(job.moreInputs))
    if (llvm::Error error = writeInputs(moreFolder(folder, index), inputs))
      return error;
  return writeFile(joinPath(folder, "program.mlir"), printProgram(job.program));
}

llvm::Expected<std::vector<Tensor>> readResults(llvm::StringRef folder,
                                                const Program &program) {
  std::vector<Tensor> results;
  for (auto [index, id] : llvm::enumerate(program.body.results)) {
    std::string path = npyPath(folder, "result", index);
    std::string name = fileNameOf(path);
    auto bytes = llvm::expectedToOptional(readFile(path));
    if (!bytes)
      return llvm::createStringError("the command succeeded, but wrote no " +
                                     name);
    llvm::Expected<Tensor> result = parseNpy(*bytes, program.types[id].element);
    if (!result)
      return llvm::createFileError(name, result.takeError());
    results.push_back(std::move(*result));
  }
  return results;
}

/// One operator on one argument.
Job trivialJob(Op op, const Tensor &input) {
  Job job{
      .inputs = {input}, .finish = Finish::Execute, .moreInputs = {{input}}};
  Program &program = job.program;
  ValueId argument = program.addValue(input.type());
  ValueId result = program.addValue(input.type());
  program.body = {{argument}, {Node{op, {argument}, {result}}}, {result}};
  return job;
}

class RunCompiler final : public Compiler {
public:
  explicit RunCompiler(const CompilerOptions &options)
      : words(runCommandWords(options.spec.command)), name(options.spec.id),
        timeoutSeconds(options.timeoutSeconds), runner(options.memoryBytes) {}

  Compilation run(const Job &job) override {
    if (job.finish != Finish::Execute || !job.text.empty())
      return {.status = Status::Unsupported,
              .message = "--run can only compile and run whole programs"};
    llvm::Expected<Compilation> compilation = runInFolder(job);
    if (!compilation)
      return {.status = Status::ToolError,
              .message = llvm::toString(compilation.takeError())};
    compilation->pass = static_cast<int>(job.passes.size());
    compilation->step = Stage::Run;
    return std::move(*compilation);
  }

  void restart() override {}
  std::string id() const override {
    return name.empty() ? fileNameOf(words.front()) : name;
  }
  Capabilities capabilities() const override {
    return {.showsSteps = false,
            .namesPatterns = false,
            .disablesPatterns = false,
            .foldsAlone = false,
            .isExternal = true,
            .takesMoreInputs = takesMoreInputs};
  }

  /// Wrong values are for the oracles to find. This only asks that the command
  /// keeps to the protocol on one of two trivial programs.
  llvm::Error probe() {
    if (words.empty())
      return llvm::createStringError("the --run command is empty");
    Compilation tried;
    for (const Job &job :
         {trivialJob(Op::Abs, Tensor::ofInts(Element::I32, {2}, {1, -2})),
          trivialJob(Op::Floor, Tensor::ofFloats(Element::F32, {2}, {1, 2}))}) {
      tried = run(job);
      takesMoreInputs = !tried.moreResults.empty();
      if (tried.status == Status::Done || tried.status == Status::Unsupported)
        return llvm::Error::success();
    }
    return llvm::createStringError(
        "the --run command '" + words.front() +
        "' fails on a trivial program: " + tried.message);
  }

private:
  llvm::Expected<Compilation> runInFolder(const Job &job) {
    llvm::Expected<TemporaryFolder> temporary =
        TemporaryFolder::create("tosafuzz-run");
    if (!temporary)
      return temporary.takeError();
    const std::string &folder = temporary->path();
    if (llvm::Error error = writeJob(folder, job))
      return error;

    std::vector<std::string> arguments = words;
    arguments.emplace_back(folder);
    // A tool chain may need most of its time just to start.
    double seconds = timeoutSeconds;
    if (job.timeoutSeconds > 0)
      seconds = std::min(seconds, job.timeoutSeconds + 2 * slowestSuccess);
    ProcessResult process = runner.run(arguments, {"", seconds});
    if (process.succeeded())
      slowestSuccess = std::max(slowestSuccess, process.cpuSeconds);
    Compilation compilation;
    if (process.succeeded()) {
      llvm::Expected<std::vector<Tensor>> results =
          readResults(folder, job.program);
      if (!results)
        return results.takeError();
      compilation.results = std::move(*results);
      // A command need not know about the further inputs.
      for (size_t index = 0;
           index < job.moreInputs.size() &&
           pathExists(npyPath(moreFolder(folder, index), "result", 0));
           ++index)
        if (llvm::Error error =
                readResults(moreFolder(folder, index), job.program)
                    .moveInto(compilation.moreResults.emplace_back()))
          return error;
    } else if (process.exitStatus == kRunUnsupported) {
      compilation.status = Status::Unsupported;
      compilation.message = "declined by --run, with " + summaryOf(process);
    } else if (std::optional<Compilation> trouble = troubleWith(process)) {
      compilation = std::move(*trouble);
    } else if (checkProgram(job.program).conformance ==
               Conformance::BeyondSpec) {
      compilation.status = Status::Unsupported;
      compilation.message =
          "--run refuses a program beyond the specification, with " +
          summaryOf(process);
    } else {
      Diagnostic complaint = firstDiagnostic(process.err);
      // An error that names an operator is a failure to compile it.
      compilation.status = llvm::StringRef(complaint.op).starts_with("tosa.")
                               ? Status::PassFailed
                               : Status::Crashed;
      compilation.op = complaint.op;
      compilation.stack = stackIn(process.err);
      compilation.message =
          complaint.message.empty() ? summaryOf(process) : complaint.message;
    }
    if (!process.succeeded()) {
      // The folder's name is new each time.
      compilation.message =
          llvm::join(llvm::split(compilation.message, folder), "DIR");
      compilation.output = outputOf(process);
    }
    compilation.cpuSeconds = compilation.passSeconds = process.cpuSeconds;
    return compilation;
  }

  std::vector<std::string> words;
  std::string name;
  double timeoutSeconds;
  double slowestSuccess = 0;
  bool takesMoreInputs = false;
  LimitedRunner runner;
};

} // namespace

std::vector<std::string> runCommandWords(llvm::StringRef command) {
  if (isRegularFile(command))
    return {command.str()};
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(command, saver, words);
  return {words.begin(), words.end()};
}

llvm::Expected<std::unique_ptr<Compiler>>
makeRunCompiler(const CompilerOptions &options) {
  auto compiler = std::make_unique<RunCompiler>(options);
  if (llvm::Error error = compiler->probe())
    return error;
  return compiler;
}

} // namespace tosafuzz
