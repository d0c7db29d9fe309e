#include "tools/ToolMain.h"

#include "compiler/mlir/Text.h"
#include "tools/flags/Command.h"

#include "llvm/Support/raw_ostream.h"

#include <CLI/CLI.hpp>

namespace tosafuzz {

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
        addMergeCommand, addReportCommand})
    commands.push_back(add(app, extension));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    // CLI11 has a status of its own for each mistake.
    if (app.exit(error) == 0)
      return kExitPass;
    for (const Command &command : commands)
      if (command.app->parsed())
        return command.usageStatus;
    return kExitUsage;
  }
  // Keeps messages in order when both streams go to one place.
  llvm::errs().tie(&llvm::outs());
  int status = kExitUsage;
  for (const Command &command : commands)
    if (command.app->parsed())
      status = command.run();
  llvm::outs().flush();
  return status;
}

} // namespace tosafuzz
