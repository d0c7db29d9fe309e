// Shows a finding with stock tools alone. The script is the proof that a report
// is true, so it owes nothing to this program once it is written.

#pragma once

#include "reports/repro/Transcript.h"
#include "triage/Finding.h"

#include <map>

namespace tosafuzz {

/// How stock tools show a failure.
enum class Evidence : uint8_t {
  Crash,
  Hang,
  /// The passes fail, or leave IR that does not read back.
  Error,
  /// Printing and parsing change the program.
  RoundTrip,
  Accepted,
  /// The output has, or lacks, a line with Reproducer::line in it.
  HasLine,
  LacksLine,
  /// Running the output gives a result that is not allowed.
  Run,
  /// They cannot, but the output is the one that was judged wrong.
  SameOutput,
  /// A back end's own commands fail on the files of Reproducer::runFiles.
  BackEnd,
  None,
};

/// Scripts for `sed -E`, since no stock pass does this: TOSA's lowering wants
/// storage types for quantized ones, and what follows it wants no signs.
inline constexpr llvm::StringLiteral kToStorageTypes =
    "s/!quant[.]uniform<u/!quant.uniform<ui/g; "
    "s/!quant[.]uniform<(u?i[0-9]+)(<[^>]*>)?[^>]*>/\\1/g";
inline constexpr llvm::StringLiteral kToSignless = "s/ui([0-9])/i\\1/g";

/// A module whose function `@test` prints what its CHECK line is about.
struct RunTest {
  std::string text;
  /// What it prints while the bug is there.
  std::string printed;
};

struct Reproducer {
  Evidence evidence = Evidence::None;
  /// Why, if the evidence is SameOutput or None.
  std::string whyNotShown;
  /// An extended regular expression.
  std::string line;

  /// The texts of repro.mlir, repro.sh, driver.mlir and wrong.mlir.
  std::string program;
  std::string script;
  std::string driver;
  std::string wrongOutput;
  /// If not empty, hidden.mlir: the program with the result sizes hidden that
  /// mask a wrong inference. It then takes the program's place.
  std::string hidden;

  /// If the pipeline has schedules, the text of schedule.mlir.
  std::string schedule;
  /// For a pass below TOSA, the text of pass-input.mlir: the IR just before
  /// that pass. And the pipeline that runs it alone.
  std::string passInput;
  std::string passAlone;
  /// Whether that IR has lost what the failure does not need.
  bool isShrunk = false;

  /// For mlir-opt: the passes under test; those that lower the TOSA which
  /// they leave; and those that go on to the LLVM dialect.
  std::string pipeline;
  std::string lowering;
  std::string codegen;
  /// mlir-runner's libraries, such as "c_runner_utils".
  std::vector<std::string> runtime;

  /// For a back end: the files that it is given, by name; and its own commands
  /// for them, as a shell script.
  std::map<std::string, std::string> runFiles;
  std::string commands;

  Transcript transcript;
  std::optional<RunTest> runTest;
};

/// Tries the finding on `compiler`, which `options` made, to see what stock
/// tools will be able to show.
Reproducer makeReproducer(Compiler &compiler, const Finding &finding,
                          const CompilerOptions &options);

} // namespace tosafuzz
