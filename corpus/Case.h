// One question for the compiler: a program, its inputs, and what to try it
// with.

#pragma once

#include "corpus/Oracle.h"
#include "passes/Pass.h"
#include "tosa/ir/Program.h"
#include "tosa/spec/Target.h"

namespace tosafuzz {

struct Case {
  Program program;
  /// One per argument; they fix the sizes that the types hide. A `verifier`
  /// case may have none.
  std::vector<Tensor> inputs;
  Oracle oracle = Oracle::Rewrite;
  /// For `codegen`, the compiler adds whatever is still needed to reach machine
  /// code. A `verifier` case with passes asks only that they survive a program
  /// which is illegal, or is `text`.
  Passes passes;
  /// The passes are a user's `--passes`, so no mutation changes them.
  bool userPasses = false;
  /// The passes alone are under test, and their output is judged at whatever
  /// level it has reached. That holds for a user's passes, and for a pipeline
  /// that triage has cut short.
  bool anyLevel = false;
  /// LLVM's optimisation level, 0 to 3, for `codegen`.
  unsigned optLevel = 0;
  Target target;
  /// Also require that the IR after each pass prints and parses again, which
  /// costs more than most passes do.
  bool reparse = false;

  /// For the `verifier` oracle, IR that no Program can hold, in generic form.
  /// It then stands in for `program`, which is empty.
  std::string text;
  /// For a back end, some of Capabilities::optionGroups.
  std::vector<std::string> options;

  bool operator==(const Case &) const = default;
};

/// The shapes of the inputs, or of the declared arguments if there are none.
std::vector<Shape> argumentShapes(const Case &testCase);

} // namespace tosafuzz
