// What the sub-commands share: how each joins the command line, the exit
// statuses, and the flags that choose the compiler and the target.

#pragma once

#include "compiler/Compiler.h"
#include "corpus/Case.h"
#include "generators/Sizes.h"
#include "tools/flags/Values.h"

namespace CLI {
class App;
class Option;
} // namespace CLI

namespace tosafuzz {

inline constexpr int kExitPass = 0;
inline constexpr int kExitFinding = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitUnjudged = 3;

/// The first of 1, 2, 3 and 0 that either status is.
int worstStatus(int first, int second);

/// Prints "tosafuzz: error: ..." and returns `status`.
int reportError(llvm::Error error, int status = kExitUsage);

/// A sub-command that has declared its flags. `run` is called once they are
/// parsed, and gives the exit status.
struct Command {
  CLI::App *app = nullptr;
  std::function<int()> run;
  /// The exit status when its flags do not parse, or its output is lost.
  int usageStatus = kExitUsage;
};

/// Adds a flag whose value is the command of a compiler of that kind.
CLI::Option *addCompilerFlag(CLI::App &app, const std::string &name,
                             CompilerKind kind, CompilerSpec &spec,
                             const std::string &help);

/// The flags that name the compiler and its baseline, and the limits.
struct CompilerFlags {
  CompilerOptions options;
  CompilerSpec baselineSpec;
  CLI::Option *baselineName = nullptr;

  void addTo(CLI::App &app);
  std::optional<CompilerOptions> baseline() const;
  /// Null without a baseline.
  llvm::Expected<std::unique_ptr<Compiler>> makeBaseline() const;
};

/// What `--oracle` and `--passes` come to for one compiler.
struct OracleChoice {
  /// Never empty.
  std::vector<Oracle> oracles;
  /// The user's pipeline, which the compiler can run.
  std::optional<Passes> passes;
};

/// `--oracle`, `--passes`, and the flags that state the target.
struct OracleFlags {
  std::vector<std::string> oracleNames;
  std::optional<std::string> pipeline;
  std::optional<std::vector<std::string>> profiles;
  std::optional<std::vector<std::string>> extensions;
  std::optional<std::string> level;
  std::optional<std::string> spec;
  /// From `--target`.
  std::shared_ptr<const Restrictions> restrictions;

  /// `--target` is also stored in `compiler`.
  void addTo(CLI::App &app, CompilerOptions &compiler);
  void addTargetTo(CLI::App &app, CompilerOptions *compiler = nullptr);

  /// The oracles that are named, or else those that apply. It is an error if
  /// the compiler cannot run the pipeline, or if a flag would have no effect.
  llvm::Expected<OracleChoice> choose(Compiler &compiler) const;
  /// `base`, changed as the flags say.
  Target target(Target base = {}) const;
};

/// `--ops` and `--types`.
void addFocusFlags(CLI::App &app, std::vector<Op> &ops,
                   std::vector<Element> &types);

/// `--sizes`.
void addSizesFlag(CLI::App &app, std::vector<SizeClass> &sizes,
                  const std::string &help);

// One file each. The Extension belongs in CompilerOptions and ReadOptions.
Command addFuzzCommand(CLI::App &app, const Extension &extension);
Command addCheckCommand(CLI::App &app, const Extension &extension);
Command addEvalCommand(CLI::App &app, const Extension &extension);
Command addGenCommand(CLI::App &app, const Extension &extension);
Command addReproCommand(CLI::App &app, const Extension &extension);
Command addReduceCommand(CLI::App &app, const Extension &extension);
Command addReplayCommand(CLI::App &app, const Extension &extension);
Command addPromoteCommand(CLI::App &app, const Extension &extension);
Command addCompilersCommand(CLI::App &app, const Extension &extension);
Command addSuiteCommand(CLI::App &app, const Extension &extension);
Command addTargetCommand(CLI::App &app, const Extension &extension);
Command addMergeCommand(CLI::App &app, const Extension &extension);
Command addReportCommand(CLI::App &app, const Extension &extension);

} // namespace tosafuzz
