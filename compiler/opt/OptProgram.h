// A user's mlir-opt-like program: what it can do, found out by trying it, and
// how to call it.

#pragma once

#include "compiler/opt/PassProgram.h"
#include "support/process/Process.h"

#include "compiler/LimitedRunner.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

namespace tosafuzz {

inline constexpr llvm::StringLiteral kRunReproducer = "--run-reproducer";

/// Naming the functions on a crashed program's stack costs ten runs. With these
/// in its environment, LLVM prints only addresses, or only exported names.
inline constexpr llvm::StringLiteral kRawStackDumps =
    "LLVM_ENABLE_SYMBOLIZER_MARKUP=1";
inline constexpr llvm::StringLiteral kQuickStackDumps =
    "LLVM_DISABLE_SYMBOLIZATION=1";

/// The text with the passes that `--run-reproducer` is to run on it.
std::string asReproducer(llvm::StringRef text, llvm::ArrayRef<Pass> passes,
                         bool verifyEach);

struct OptProgram final : PassProgram {
  /// Fails, naming the cause, unless the program reads a trivial TOSA module
  /// and prints it again.
  static llvm::Expected<OptProgram> probe(const CompilerOptions &options);

  std::shared_ptr<LimitedRunner> runner;
  /// What `--help` lists, passes included, without the dashes.
  llvm::StringSet<> flags;

  bool hasFlag(llvm::StringRef flag) const { return flags.contains(flag); }

  Answer answer(const Question &question, double seconds,
                bool confirming) const override;
  std::vector<std::optional<Answer>>
  answerAll(llvm::ArrayRef<Question> questions,
            llvm::function_ref<Compilation(const Question &)> runLinked)
      const override;
  void traceInto(Compilation &compilation, std::string text,
                 llvm::ArrayRef<Pass> passes) const override;
  bool hasPass(llvm::StringRef name) const override { return hasFlag(name); }
  /// True of every pass if `--help` lists none.
  bool mayHavePass(llvm::StringRef name) const override;
  bool checksRoundTrips() const override { return hasFlag("verify-roundtrip"); }
  Passes theirPasses(llvm::ArrayRef<Pass> ours) const override;

  /// Many times the CPU time that sound passes take on so much text.
  double ampleSeconds(size_t bytes) const {
    return 0.1 + 2 * startSeconds + double(bytes) * 2e-5;
  }

  /// Whether a run may be forked from an earlier start of the program.
  enum class Start : uint8_t { Warm, Cold };
  /// Runs passes, in their spelling, and prints the generic form. Those of
  /// `optionalFlags` that the program lacks are left out.
  ProcessResult call(llvm::ArrayRef<Pass> passes,
                     llvm::ArrayRef<std::string> optionalFlags,
                     ProcessOptions options, Start start = Start::Warm) const;

  struct Batch {
    ProcessResult process;
    /// The output for each text that it got through: empty if that failed.
    std::vector<std::string> outputs;
    /// The line of the input on which each text starts.
    std::vector<size_t> firstLines;
  };
  Batch callOnBatch(llvm::ArrayRef<llvm::StringRef> texts,
                    llvm::ArrayRef<Pass> passes,
                    std::vector<std::string> optionalFlags) const;
};

/// The `tosa-*` passes and pipelines that `options.spec.command` lists.
std::vector<std::string> tosaPassesOf(const CompilerOptions &options);

} // namespace tosafuzz
