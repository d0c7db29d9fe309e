#include "compiler/run/BackEnd.h"

#include "compiler/mlir/Text.h"
#include "support/Files.h"
#include "tosa/io/Npy.h"
#include "tosa/io/TosaFile.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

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

llvm::Error readAllResults(const std::string &folder, const Job &job,
                           Compilation &compilation) {
  if (llvm::Error error =
          readResults(folder, job.program).moveInto(compilation.results))
    return error;
  // A command need not know about the further inputs.
  for (size_t index = 0;
       index < job.moreInputs.size() &&
       pathExists(npyPath(moreFolder(folder, index), "result", 0));
       ++index)
    if (llvm::Error error =
            readResults(moreFolder(folder, index), job.program)
                .moveInto(compilation.moreResults.emplace_back()))
      return error;
  return llvm::Error::success();
}

} // namespace

std::map<std::string, std::string> filesOf(const Job &job) {
  std::map<std::string, std::string> files{
      {"program.mlir", printProgram(job.program)}};
  if (auto bytes = llvm::expectedToOptional(toTosaFile(job.program)))
    files["program.tosa"] = std::move(*bytes);
  auto addInputs = [&](llvm::StringRef folder, llvm::ArrayRef<Tensor> inputs) {
    for (auto [index, input] : llvm::enumerate(inputs))
      files[npyPath(folder, "input", index)] = toNpy(input);
  };
  addInputs("", job.inputs);
  for (auto [index, inputs] : llvm::enumerate(job.moreInputs))
    addInputs(moreFolder("", index), inputs);
  return files;
}

llvm::Expected<std::vector<Tensor>> readResults(llvm::StringRef folder,
                                                const Program &program) {
  std::vector<Tensor> results;
  for (auto [index, id] : llvm::enumerate(program.body.results)) {
    std::string path = npyPath(folder, "result", index);
    std::string name = fileNameOf(path);
    auto bytes = llvm::expectedToOptional(readFile(path));
    if (!bytes)
      return llvm::createStringError(
          "the back end reported no failure, but wrote no " + name);
    llvm::Expected<Tensor> result = parseNpy(*bytes, program.types[id].element);
    if (!result)
      return llvm::createFileError(name, result.takeError());
    results.push_back(std::move(*result));
  }
  return results;
}

Capabilities backEndCapabilities() {
  return {.showsSteps = false,
          .disablesPatterns = false,
          .foldsAlone = false,
          .isExternal = true,
          .takesMoreInputs = false};
}

BackEnd::BackEnd(std::string who, const CompilerOptions &options)
    : who(std::move(who)), timeoutSeconds(options.timeoutSeconds),
      hasUsersTarget(options.restrictions != nullptr) {}

Compilation BackEnd::run(const Job &job) {
  if (job.finish != Finish::Execute || !job.text.empty())
    return {.status = Status::Unsupported,
            .message = who + " can only compile and run whole programs"};
  llvm::Expected<Compilation> compilation = runInNewFolder(job);
  if (!compilation)
    return {.status = Status::ToolError,
            .message = llvm::toString(compilation.takeError())};
  compilation->pass = static_cast<int>(job.passes.size());
  compilation->step = Stage::Run;
  return std::move(*compilation);
}

llvm::Error BackEnd::probe(const llvm::Twine &what) {
  Compilation tried;
  for (const Job &job :
       {trivialJob(Op::Abs, Tensor::ofInts(Element::I32, {2}, {1, -2})),
        trivialJob(Op::Floor, Tensor::ofFloats(Element::F32, {2}, {1, 2}))}) {
    tried = run(job);
    own.takesMoreInputs = !tried.moreResults.empty();
    if (tried.status == Status::Done || tried.status == Status::Unsupported)
      return llvm::Error::success();
  }
  return llvm::createStringError(
      what + " fails on a trivial program: " + tried.message);
}

llvm::Expected<Compilation> BackEnd::runInNewFolder(const Job &job) {
  if (!jobs) {
    llvm::Expected<TemporaryFolder> made =
        TemporaryFolder::create("tosafuzz-run");
    if (!made)
      return made.takeError();
    jobs.emplace(std::move(*made));
  }
  std::string number = std::to_string(++jobCount);
  std::string folder = joinPath(jobs->path(), number);
  llvm::scope_exit removal([&] { jobs->remove(number); });
  for (const auto &[name, bytes] : filesOf(job))
    if (llvm::Error error = writeFile(joinPath(folder, name), bytes))
      return error;

  // A short limit is on top of what this tool chain usually takes, which may be
  // mostly its start. One slow job must not raise it for good.
  constexpr double kMargin = 5;
  double usual = secondsOfSuccesses / double(std::max<size_t>(successes, 1));
  double seconds = timeoutSeconds;
  if (job.timeoutSeconds > 0)
    seconds = std::min(seconds, job.timeoutSeconds + kMargin * usual);
  Compilation compilation = runIn(folder, job, seconds);
  if (compilation.status == Status::Done) {
    ++successes;
    secondsOfSuccesses += compilation.cpuSeconds;
    if (own.executes)
      if (llvm::Error error = readAllResults(folder, job, compilation))
        return error;
    return compilation;
  }
  // The folder's name is new each time.
  compilation.message =
      llvm::join(llvm::split(compilation.message, folder), "DIR");
  if (compilation.status != Status::PassFailed &&
      compilation.status != Status::Refused)
    return compilation;
  // An error that names an operator is a failure to compile it.
  bool namesOperator = llvm::StringRef(compilation.op).starts_with("tosa.");
  // A user's target is a claim. An adapter's says only what is worth trying
  // beyond the specification, so there a plain refusal is still allowed.
  if (!hasUsersTarget && (!own.restrictions || namesOperator) &&
      checkProgram(job.program).conformance == Conformance::BeyondSpec) {
    compilation.status = Status::Unsupported;
    compilation.message =
        who +
        " refuses a program beyond the specification: " + compilation.message;
  } else {
    compilation.status = namesOperator ? Status::PassFailed : Status::Crashed;
  }
  return compilation;
}

} // namespace tosafuzz
