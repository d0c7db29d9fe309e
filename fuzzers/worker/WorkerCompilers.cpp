#include "fuzzers/worker/WorkerCompilers.h"

#include "oracles/ManyInputs.h"
#include "oracles/Oracles.h"
#include "passes/Pipeline.h"
#include "tosa/eval/Work.h"
#include "triage/Recheck.h"
#include "triage/ShortTimeouts.h"

namespace tosafuzz {

WorkerCompilers::WorkerCompilers(const CampaignOptions &options,
                                 Coverage *coverage, Make make)
    : goesByTime(!options.runs && !options.compiler.spec.isExternal()) {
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

namespace {

/// Gives each job that runs no machine code only as long as most take.
class Impatient final : public ForwardingCompiler {
public:
  using ForwardingCompiler::ForwardingCompiler;

  Compilation run(const Job &job) override {
    constexpr double kSeconds = 0.025;
    constexpr double kSecondsPerStep = 5e-7;
    Job limited = job;
    if (job.finish != Finish::Execute)
      limited.timeoutSeconds = kSeconds + kSecondsPerStep * workOf(job.program);
    Compilation compilation = inner.run(limited);
    if (compilation.status == Status::Hung)
      slowStep = nameOf(compilation.step);
    return compilation;
  }

  std::optional<std::string> slowStep;
};

} // namespace

/// One `optimizer` case in twenty would take two thirds of the time, since some
/// passes are exponential in the depth of a loop nest. So of the cases that are
/// slow in one pass only the first few, and then a sample, are waited for. For
/// those this gives nothing.
std::optional<Outcome> WorkerCompilers::judgeIfQuick(Case &testCase) {
  constexpr unsigned kFirstWaitedFor = 2;
  constexpr unsigned kOneIn = 16;
  if (!goesByTime || testCase.oracle != Oracle::Optimizer ||
      testCase.userPasses)
    return std::nullopt;
  Impatient impatient(*compiler);
  Outcome outcome = judgeOnManyInputs(impatient, testCase, {});
  if (!impatient.slowStep)
    return outcome;
  unsigned count = ++slowCases[*impatient.slowStep];
  if (count <= kFirstWaitedFor || count % kOneIn == 0)
    return std::nullopt;
  return Outcome{.verdict = Verdict::Unsupported,
                 .reason = "slow in " + *impatient.slowStep +
                           ", and not among the sample that is waited for"};
}

Outcome WorkerCompilers::judge(Case &testCase,
                               llvm::ArrayRef<std::vector<Tensor>> moreInputs) {
  if (std::optional<Outcome> outcome = judgeIfQuick(testCase))
    return std::move(*outcome);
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
        quick.gaveUp == 0 ||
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
