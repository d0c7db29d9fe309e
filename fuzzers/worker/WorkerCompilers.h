// The compilers of one worker: the one under test, its baseline if there is
// one, and the linked MLIR that triage runs in.

#pragma once

#include "fuzzers/campaign/Campaign.h"
#include "fuzzers/worker/Channel.h"
#include "fuzzers/worker/Triager.h"

namespace tosafuzz {

class WorkerCompilers {
public:
  using Make =
      llvm::function_ref<std::unique_ptr<Compiler>(const CompilerOptions &)>;
  /// `coverage` is null if and only if the compiler under test is external.
  WorkerCompilers(const CampaignOptions &options, Coverage *coverage,
                  Make make);

  /// As in Compiler, for both the compiler and the baseline.
  size_t batchSize() const;
  bool mixesPipelines() const;
  void prefetch(llvm::ArrayRef<Job> jobs);

  /// With the compiler under test. A small case that sticks where an earlier
  /// one hung is not waited for.
  Outcome judge(Case &testCase,
                llvm::ArrayRef<std::vector<Tensor>> moreInputs = {});

  Bucket bucket(const Case &testCase, const Failure &failure, bool onBaseline);
  /// Triages a failure. It drops what both the compiler and the baseline have.
  Resolution resolve(const WaitingFailure &failure, const Case &testCase);

  std::unique_ptr<Compiler> compiler;
  std::unique_ptr<Compiler> baseline;

private:
  std::optional<Outcome> judgeIfQuick(Case &testCase);

  /// A run that is to repeat exactly must not.
  bool goesByTime;
  /// By the step that they were slow in.
  std::map<std::string, unsigned> slowCases;
  /// Without coverage, which triage would use up.
  std::unique_ptr<Compiler> plain;
  std::optional<Triager> ofCompiler, ofBaseline;
  /// The stages and patterns in which cases have hung.
  std::vector<std::pair<Step, std::string>> hangs;
};

} // namespace tosafuzz
