// The compilers of one worker: the one under test, its baseline if there is
// one, and the linked MLIR that triage runs in.

#pragma once

#include "fuzzers/Campaign.h"
#include "fuzzers/Channel.h"
#include "fuzzers/Investigator.h"

namespace tosafuzz {

class Lineup {
public:
  using Make =
      llvm::function_ref<std::unique_ptr<Compiler>(const CompilerOptions &)>;
  /// `coverage` is null just if the compiler under test is external.
  Lineup(const CampaignOptions &options, Coverage *coverage, Make make);

  /// As in Compiler, for both the compiler and the baseline.
  size_t batchSize() const;
  bool mixesPipelines() const;
  void prefetch(llvm::ArrayRef<Job> jobs);

  Guess guess(const Case &testCase, const Failure &failure, bool onBaseline);
  /// Triages a suspect. Its findings are those that only the guilty side has.
  Resolution resolve(const Suspect &suspect, const Case &testCase);

  std::unique_ptr<Compiler> compiler;
  std::unique_ptr<Compiler> baseline;

private:
  /// Without coverage, which triage would use up.
  std::unique_ptr<Compiler> plain;
  std::optional<Investigator> ofCompiler, ofBaseline;
};

} // namespace tosafuzz
