#include "compiler/run/RunCompiler.h"

#include "compiler/LimitedRunner.h"
#include "compiler/diagnostics/Frames.h"
#include "compiler/diagnostics/Messages.h"
#include "compiler/run/BackEnd.h"
#include "support/Files.h"
#include "support/Quoting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

namespace tosafuzz {

namespace {

class RunCompiler final : public BackEnd {
public:
  RunCompiler(std::vector<std::string> words, const CompilerOptions &options)
      : BackEnd("--run", options), words(std::move(words)),
        name(options.spec.id), runner(options.memoryBytes) {}

  void restart() override {}
  std::string id() const override {
    return name.empty() ? fileNameOf(words.front()) : name;
  }

private:
  Compilation runIn(const std::string &folder, const Job &job,
                    double seconds) override {
    std::vector<std::string> arguments = words;
    arguments.push_back(folder);
    ProcessResult process = runner.run(arguments, {"", seconds});
    Compilation compilation;
    if (!process.succeeded()) {
      compilation = failureOf(process);
      compilation.output = outputOf(process);
    }
    if (job.trace)
      compilation.texts = {commandLine() + " \"$PWD\"\n"};
    compilation.cpuSeconds = compilation.passSeconds = process.cpuSeconds;
    return compilation;
  }

  /// The command as a shell would run it from any folder.
  std::string commandLine() const {
    std::vector<std::string> quoted;
    quoted.reserve(words.size());
    for (const std::string &word : words)
      quoted.push_back(
          shellWord(isRegularFile(word) ? absolutePath(word) : word));
    return llvm::join(quoted, " ");
  }

  static Compilation failureOf(const ProcessResult &process) {
    if (process.exitStatus == kRunUnsupported)
      return {.status = Status::Unsupported,
              .message = "declined by --run, with " + summaryOf(process)};
    if (std::optional<Compilation> trouble = troubleWith(process))
      return std::move(*trouble);
    Diagnostic complaint = firstDiagnostic(process.err);
    return {.status = Status::PassFailed,
            .op = complaint.op,
            .message = complaint.message.empty() ? summaryOf(process)
                                                 : complaint.message,
            .stack = stackIn(process.err)};
  }

  std::vector<std::string> words;
  std::string name;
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
  std::vector<std::string> words = runCommandWords(options.spec.command);
  if (words.empty())
    return llvm::createStringError("the --run command is empty");
  auto compiler = std::make_unique<RunCompiler>(words, options);
  if (llvm::Error error =
          compiler->probe("the --run command '" + words.front() + "'"))
    return error;
  return compiler;
}

} // namespace tosafuzz
