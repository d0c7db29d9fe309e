#include "tools/ToolMain.h"

#include "compiler/mlir/Text.h"
#include "tools/flags/Command.h"

#include "llvm/Support/raw_ostream.h"

#include <CLI/CLI.hpp>

#include <cstdio>
#include <fcntl.h>
#include <sstream>
#include <unistd.h>

namespace tosafuzz {
namespace {

/// A closed standard stream would give its number to the next file or socket,
/// which would then get our output. Writing to this stand-in fails instead.
void reserveStandardStreams() {
  for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", O_RDONLY);
}

/// Fails if any of standard output was lost, be it LLVM's stream or stdio's.
llvm::Error flushOutput() {
  llvm::outs().flush();
  std::error_code code = llvm::outs().error();
  llvm::outs().clear_error();
  if (code)
    return llvm::createStringError("cannot write standard output: " +
                                   code.message());
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    return llvm::createStringError("cannot write standard output");
  return llvm::Error::success();
}

/// Null if the command line names none.
const Command *chosenOf(llvm::ArrayRef<Command> commands) {
  const Command *chosen = llvm::find_if(
      commands, [](const Command &command) { return command.app->parsed(); });
  return chosen == commands.end() ? nullptr : chosen;
}

int usageStatusOf(llvm::ArrayRef<Command> commands) {
  const Command *chosen = chosenOf(commands);
  return chosen ? chosen->usageStatus : kExitUsage;
}

int parseAndRun(CLI::App &app, llvm::ArrayRef<Command> commands, int argc,
                char **argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    // `--help` and `--version` end here too, as errors with status 0.
    std::ostringstream help;
    int status = app.exit(error, help);
    llvm::outs() << help.str();
    return status == 0 ? kExitPass : usageStatusOf(commands);
  }
  // Keeps messages in order when both streams go to one place.
  llvm::errs().tie(&llvm::outs());
  return chosenOf(commands)->run();
}

} // namespace

int toolMain(int argc, char **argv, const Extension &extension) {
  CLI::App app(
      "Finds where a TOSA compiler disagrees with the TOSA specification.",
      "tosafuzz");
  app.require_subcommand(1);
  app.set_version_flag("--version", "tosafuzz " TOSAFUZZ_VERSION
                                    ", with MLIR " +
                                        linkedVersion());
  app.footer(R"(Examples:
  tosafuzz fuzz --out campaign --time 10m    look for bugs
  tosafuzz repro campaign/findings/NAME      see one of them
  tosafuzz check model.mlir                  try your own program
  tosafuzz replay                            rerun the regression corpus

Exit status: 0 nothing wrong, 1 a finding, 2 bad usage or input, 3 not judged.)");

  std::vector<Command> commands;
  for (auto *add :
       {addFuzzCommand, addCheckCommand, addEvalCommand, addGenCommand,
        addReproCommand, addReduceCommand, addReplayCommand, addPromoteCommand,
        addMergeCommand, addReportCommand, addCompilersCommand,
        addTargetCommand, addSuiteCommand})
    commands.push_back(add(app, extension));
  reserveStandardStreams();
  int status = parseAndRun(app, commands, argc, argv);
  if (llvm::Error error = flushOutput()) {
    int lost = reportError(std::move(error), usageStatusOf(commands));
    status = worstStatus(status, lost);
  }
  // LLVM would end the program with status 1 over a message that was lost.
  llvm::errs().clear_error();
  return status;
}

} // namespace tosafuzz
