#include "fuzzers/worker/WorkerCompilers.h"

#include "oracles/ManyInputs.h"
#include "oracles/Oracles.h"
#include "passes/Pipeline.h"
#include "triage/Recheck.h"
#include "triage/ShortTimeouts.h"

namespace tosafuzz {

WorkerCompilers::WorkerCompilers(const CampaignOptions &options,
                                 Coverage *coverage, Make make) {
  CompilerOptions recording = options.compiler;
  recording.coverage = coverage;
  compiler = make(recording);
  plain = make({.spec = {.id = recording.spec.id},
                .timeoutSeconds = recording.timeoutSeconds,
                .extension = recording.extension,
                .memoryBytes = recording.memoryBytes});
  if (coverage)
    ofCompiler.emplace(*plain, nullptr);
  else
    ofCompiler.emplace(*compiler, plain.get());
  if (options.baseline) {
    baseline = make(*options.baseline);
    ofBaseline.emplace(*baseline, plain.get());
  }
}

size_t WorkerCompilers::batchSize() const {
  return std::max(compiler->capabilities().batchSize,
                  baseline ? baseline->capabilities().batchSize : 1);
}

bool WorkerCompilers::mixesPipelines() const {
  return compiler->capabilities().mixesPipelines &&
         (!baseline || baseline->capabilities().mixesPipelines);
}

void WorkerCompilers::prefetch(llvm::ArrayRef<Job> jobs) {
  compiler->prefetch(jobs);
  if (baseline)
    baseline->prefetch(jobs);
}

Outcome WorkerCompilers::judge(Case &testCase,
                               llvm::ArrayRef<std::vector<Tensor>> moreInputs) {
  auto hangOf = [](const Outcome &outcome) {
    const std::optional<Failure> &failure = outcome.failure;
    return failure && failure->kind == Kind::Hang
               ? std::optional(std::pair(failure->step, failure->pattern))
               : std::nullopt;
  };
  auto mayMeet = [&](const auto &hang) {
    return hang.first == Stage::Verify ||
           llvm::any_of(testCase.passes, [&](const Pass &pass) {
             return pass.name() == hang.first.pass;
           });
  };
  // Past a few, waiting for each new hang would take most of the campaign.
  // Triage still gives it the whole timeout before it is reported.
  // An outside compiler's timeout is the longer.
  size_t hangsWaitedFor = compiler->capabilities().isExternal ? 1 : 3;
  bool hangsOften = hangs.size() >= hangsWaitedFor;
  if (hangsOften || llvm::any_of(hangs, mayMeet)) {
    ShortTimeoutCompiler quick(*compiler);
    Outcome outcome = judgeOnManyInputs(quick, testCase, moreInputs);
    if (auto hang = hangOf(outcome);
        !quick.gaveUp ||
        (hang && (hangsOften || llvm::is_contained(hangs, *hang))))
      return outcome;
  }
  Outcome outcome = judgeOnManyInputs(*compiler, testCase, moreInputs);
  if (auto hang = hangOf(outcome); hang && !llvm::is_contained(hangs, *hang))
    hangs.push_back(*hang);
  return outcome;
}

Bucket WorkerCompilers::bucket(const Case &testCase, const Failure &failure,
                               bool onBaseline) {
  return (onBaseline ? ofBaseline : ofCompiler)->bucket(testCase, failure);
}

Resolution WorkerCompilers::resolve(const WaitingFailure &failure,
                                    const Case &testCase) {
  Resolution done{failure.key, failure.group, failure.onBaseline};
  Triager &guilty = failure.onBaseline ? *ofBaseline : *ofCompiler;
  Compiler *other = failure.onBaseline ? &ofCompiler->compiler : baseline.get();
  for (Finding &finding : guilty.triageCase(testCase)) {
    done.signatures.push_back(finding.signature);
    Presence there = other ? recheck(*other, finding).presence : Presence::Gone;
    if (failure.onBaseline ? there == Presence::Gone : there != Presence::There)
      done.findings.push_back(std::move(finding));
  }
  return done;
}

} // namespace tosafuzz
