// The programs that `check`, `eval` and `reduce` are given: reading them,
// finding their inputs, and printing what became of each.

#pragma once

#include "compiler/mlir/reader/Reader.h"
#include "support/Json.h"
#include "tools/flags/Command.h"
#include "triage/check/Examine.h"
#include <set>

namespace tosafuzz {

/// The files, `--entry`, `--input`, `--seed` and `--json`.
struct SubjectFlags {
  std::vector<std::string> files;
  std::string entry;
  std::vector<std::string> inputs;
  uint64_t seed = 0;
  bool json = false;
  /// The command has a use for a file that can be evaluated only in part, or
  /// not at all: Source::uncut and Source::wholeText.
  bool takesParts = false;
  /// With `takesParts`, the CPU time for one program.
  double budgetSeconds = 600;

  void addTo(CLI::App &app);
};

struct Subject {
  std::string file;
  /// Its program has moved to `testCase`.
  Source source;
  Case testCase;
  /// ExamineOptions::inParts.
  bool isTooLarge = false;
};

/// What to print of one program.
struct Summary {
  Examination examination;
  /// Further lines for people, and further JSON fields.
  std::vector<std::string> lines;
  Json fields = Json::object();
  /// The signatures of those findings that a regression corpus has.
  std::set<std::string> known;
};

/// Reads each program, has `judge` sum it up, and prints that. A program that
/// cannot be read is reported and does not stop the others. Returns the exit
/// status.
int forEachSubject(const SubjectFlags &flags, const OracleFlags &oracleFlags,
                   const CompilerOptions &compiler,
                   llvm::function_ref<Summary(const Subject &)> judge);

/// Reads one `.npy` file per value, in the values' element types.
llvm::Expected<std::vector<Tensor>>
readTensors(llvm::ArrayRef<std::string> paths, const Program &program,
            llvm::ArrayRef<ValueId> values, llvm::StringRef flag);

/// The summary of a program that could not be judged.
Summary refusal(Verdict verdict, std::string reason, uint32_t line = 0);

} // namespace tosafuzz
