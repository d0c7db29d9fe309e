// The steps that a job goes through, by which a failure is located.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>

namespace tosafuzz {

enum class Stage : uint8_t {
  /// No step in particular: wrong values show only after the last.
  None,
  /// Parsing and verifying the input.
  Verify,
  /// A pass of the job, or one that Finish::Execute adds.
  Pass,
  /// Our own importer and interpreter.
  Import,
  Interpret,
  /// Translation to LLVM IR and to machine code.
  Jit,
  /// The compiled program, or the whole of a `--run` command.
  Run,
  RoundTrip,
  Infer,
  /// All that follows the job's own passes, where no one step can be blamed.
  Codegen,
};

struct Step {
  Step(Stage stage = Stage::None) : stage(stage) {}
  static Step ofPass(llvm::StringRef name) {
    Step step(Stage::Pass);
    step.pass = name;
    return step;
  }
  bool operator==(const Step &) const = default;

  Stage stage;
  /// For Stage::Pass, its name: "tosa-to-linalg".
  std::string pass;
};

/// The spelling in reports and stored files: a pass's name, or "verify",
/// "round-trip" and so on. It is empty for Stage::None.
std::string nameOf(const Step &step);
/// Any name that is no other stage's is taken for a pass.
Step parseStep(llvm::StringRef name);

} // namespace tosafuzz
