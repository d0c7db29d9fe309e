// What an oracle can say about a case.

#pragma once

#include "compiler/Compiler.h"
#include "corpus/Case.h"
#include "oracles/Symptom.h"
#include "tosa/eval/Judge.h"

namespace tosafuzz {

enum class Verdict : uint8_t {
  Pass,
  Finding,
  /// Wrong only on a reading of the specification that is in dispute.
  Disputed,
  /// The input breaks a REQUIRE.
  Unpredictable,
  /// Illegal, and rightly refused.
  Invalid,
  /// Nothing was compared, for a stated reason.
  Unsupported,
};

llvm::ArrayRef<Verdict> allVerdicts();
llvm::StringRef nameOf(Verdict verdict);

enum class Kind : uint8_t {
  Miscompile,
  Crash,
  Hang,
  InvalidIR,
  RejectsValid,
  AcceptsInvalid,
  ShapeInference,
  LoweringMissing,
};

llvm::ArrayRef<Kind> allKinds();
/// "miscompile", "invalid-ir".
llvm::StringRef nameOf(Kind kind);
std::optional<Kind> parseKind(llvm::StringRef name);

/// Whether the compiler never came back with an answer.
inline bool isFatal(Kind kind) {
  return kind == Kind::Crash || kind == Kind::Hang;
}

/// What went wrong, as first seen: before reduction and blame.
struct Failure {
  Kind kind = Kind::Miscompile;
  /// Where it showed.
  Step step;
  /// The index of that pass in Case::passes, or -1.
  int pass = -1;
  /// The pattern that crashed or hung.
  std::string pattern;
  /// The operator at fault, where that is plain, as nameOf(Op) spells it.
  std::string op;
  /// The name of the rule that is broken.
  std::string rule;
  /// A line for people: a diagnostic, a signal, or the first wrong element.
  std::string message;
  Symptom symptom;
  std::vector<WrongResult> wrong;
  std::vector<std::string> stack;
  /// Anything else that the reader should know, such as that the interpreter
  /// and the JIT disagree.
  std::string note;
  /// The passes that were run, if they are not the case's own: the `verifier`
  /// and `shapes` oracles choose theirs.
  Passes passes;
  bool beyondSpec = false;
  /// Compilation::output.
  std::string output;
};

struct Outcome {
  Verdict verdict = Verdict::Pass;
  /// Why, for a verdict other than Pass and Finding.
  std::string reason;
  /// Set for a Finding.
  std::optional<Failure> failure;
  /// The index of the pass that cleanly refused the program, or -1.
  int refusingPass = -1;
  /// The tool or its set-up failed. The verdict is Unsupported.
  bool toolError = false;

  /// How many result elements were compared, and how many of those were tight.
  int64_t compared = 0;
  int64_t tight = 0;
  /// For a program of one operator, the largest error of a float result as a
  /// share of its bound.
  double worstError = 0;
  /// The sets of inputs besides the case's own that were compared.
  int64_t moreInputs = 0;
  /// Judgement::wrongSigns.
  std::vector<WrongResult> wrongSigns;
  /// From `verifier`: the rule that the program breaks, and whether the
  /// compiler refused it.
  std::string brokenRule;
  bool refused = false;
  /// From `shapes`: sizes that the operands fix but inference left unknown.
  int64_t sizesLeftUnknown = 0;

  /// From the compiler: feedback, the rewrites applied, and CPU time.
  std::vector<uint32_t> features;
  std::vector<Rewrite> rewrites;
  std::vector<Op> triedOps;
  std::vector<Tensor> constants;
  std::vector<int> idlePasses;
  double passSeconds = 0;
  double compilerSeconds = 0;
};

} // namespace tosafuzz
