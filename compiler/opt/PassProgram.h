// An outside program that runs MLIR's passes on text: one like mlir-opt, or an
// adapter. OptCompiler does all that the two have in common.

#pragma once

#include "compiler/Compiler.h"
#include "compiler/opt/Versions.h"

#include "llvm/ADT/StringMap.h"

namespace tosafuzz {

/// What to do to a module. The passes are in the program's own spelling.
struct PassSettings {
  Passes passes;
  /// Also require that it prints and parses again, as text and as bytecode.
  bool roundTrip = false;
  bool verifyEach = true;

  bool operator==(const PassSettings &) const = default;
};

struct Question {
  std::string text;
  PassSettings settings;

  bool operator==(const Question &) const = default;
};

struct Answer {
  /// The status, and for any but Done where and why.
  Compilation compilation;
  /// For Done, what the program printed.
  std::string text;
  /// The batch did not say for sure what became of this module, and the linked
  /// MLIR fails on it. That is good for one use.
  bool presumed = false;
};

class PassProgram {
public:
  virtual ~PassProgram() = default;

  /// If it is `confirming`, nothing of an earlier run may bear on the answer.
  virtual Answer answer(const Question &question, double seconds,
                        bool confirming) const = 0;
  /// Gives nothing for a question that has to be asked alone. Where `runLinked`
  /// fails in the same way, that may say where.
  virtual std::vector<std::optional<Answer>> answerAll(
      llvm::ArrayRef<Question> questions,
      llvm::function_ref<Compilation(const Question &)> runLinked) const = 0;
  /// Fills Compilation::texts and Compilation::rewrites, as far as the passes
  /// get. `text` and `passes` are in the program's spelling, and the results in
  /// ours.
  virtual void traceInto(Compilation &compilation, std::string text,
                         llvm::ArrayRef<Pass> passes) const = 0;

  /// Whether it is certain to have the pass, and whether it is worth trying.
  virtual bool hasPass(llvm::StringRef name) const = 0;
  virtual bool mayHavePass(llvm::StringRef name) const { return hasPass(name); }
  virtual bool checksRoundTrips() const = 0;
  /// One pass for each of ours, and "" for one that it does without.
  virtual Passes theirPasses(llvm::ArrayRef<Pass> ours) const;

  /// Fills `differences` and `newestSpec`, given a way to ask whether a module
  /// verifies.
  void probeDifferences(llvm::function_ref<bool(llvm::StringRef)> accepts);

  /// What messages call it.
  std::string path;
  double timeoutSeconds = 10;
  /// The CPU time that it takes to do nothing.
  double startSeconds = 0;
  /// "21.1.8", or else the name of the file.
  std::string version;
  /// The full name of each pattern, by shortPatternName. Traces fill it.
  std::shared_ptr<llvm::StringMap<std::string>> patternLabels =
      std::make_shared<llvm::StringMap<std::string>>();
  SpecVersion newestSpec = kSpec1_0;
  /// Those that it has.
  std::vector<Difference> differences;
  /// Whether it takes several modules at once, and whether each can bring its
  /// own passes.
  bool takesBatches = false;
  bool takesMixedBatches = false;
};

} // namespace tosafuzz
