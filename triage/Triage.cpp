#include "triage/Triage.h"

#include "oracles/Oracles.h"
#include "oracles/ValueOracles.h"
#include "passes/Catalog.h"
#include "triage/Cause.h"
#include "triage/Family.h"
#include "triage/Inherited.h"
#include "triage/ShortTimeouts.h"
#include "triage/SizeLimits.h"
#include "triage/reduce/Reducer.h"
#include "triage/reduce/Subgraph.h"
#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

/// How many fresh processes a finding must fail in, and how many bugs one case
/// is searched for.
constexpr int kConfirmations = 2;
constexpr int kMaxFindings = 16;
constexpr unsigned kSlowStepsBelowTosa = 20;
/// On more IR than this, a pass below TOSA that runs out of time may only be
/// slow.
constexpr int kMaxLinesOfHang = 1000;

void name(Finding &finding) {
  finding.signature = signatureOf(finding);
  finding.family = familyOf(finding);
  finding.priority = priorityOf(finding);
}

Finding blameAndName(Compiler &compiler, const FailingCase &failing) {
  Finding finding;
  finding.blame = blameStep(compiler, failing, Effort::Full);
  finding.failure = failing.failure;
  Confirmation jit =
      confirmWithJit(compiler, failing.testCase, failing.failure);
  finding.isRefuted = jit.isRefuted && endsBelowTosa(failing.testCase.passes);
  // Unrolling can make even a small program large, and many passes are
  // quadratic.
  finding.isRefuted |=
      failing.failure.kind == Kind::Hang &&
      endsBelowTosa(failing.testCase.passes) &&
      llvm::count(finding.blame.before, '\n') > kMaxLinesOfHang;
  for (const std::string &note :
       {explainSizes(compiler, failing.testCase, finding.blame.experiments),
        jit.note})
    if (!note.empty())
      finding.failure.note += (finding.failure.note.empty() ? "" : " ") + note;
  walk(failing.testCase.program.body, [&](const Node &node) {
    if (!isConstant(node.op))
      finding.ops.push_back(nameOf(node.op).str());
  });
  finding.reduced = finding.original = failing.testCase;
  finding.compiler = compiler.id();
  finding.isOfBackEnd = !compiler.capabilities().showsSteps;
  name(finding);
  return finding;
}

std::optional<FailingCase> tryAfresh(Compiler &compiler, const Case &testCase) {
  compiler.restart();
  return tryCase(compiler, testCase);
}

/// The failure as fresh processes show it; nothing unless each of them does.
std::optional<Failure> confirm(Compiler &compiler, const Case &testCase,
                               const Failure &failure) {
  std::optional<FailingCase> again;
  // A hang costs a whole timeout, and is confirmed once.
  int times = failure.kind == Kind::Hang ? 1 : kConfirmations;
  for (int i = 0; i < times; ++i) {
    again = tryAfresh(compiler, testCase);
    if (!again || !isSameBug(causeOf(testCase.program, again->failure),
                             causeOf(testCase.program, failure)))
      return std::nullopt;
  }
  return std::move(again->failure);
}

/// Whether a compiler and, second, the linked MLIR fail for one cause. They
/// word a diagnostic or a wrong value alike, but only one may have assertions.
bool failAlike(const Program &program, const Failure &first,
               const Failure &second) {
  // Where the linked MLIR is stopped by our own checks, or by asking for an
  // inference, another compiler goes on until it crashes.
  if (first.kind == Kind::Crash &&
      ((second.kind == Kind::InvalidIR && first.step == second.step) ||
       (second.kind == Kind::Crash && second.step == Stage::Infer)))
    return true;
  return first.step == second.step &&
         isSameBug(causeOf(program, first), causeOf(program, second)) &&
         (isFatal(first.kind) || isFatal(second.kind) ||
          first.message == second.message);
}

struct Triaged {
  Finding finding;
  /// Reduction::origin.
  std::vector<size_t> origin;
};

/// Gives each job a fresh process.
class Forgetful : public ForwardingCompiler {
public:
  explicit Forgetful(Compiler &inner) : ForwardingCompiler(inner) {}

  Compilation run(const Job &job) override {
    inner.restart();
    return inner.run(job);
  }
};

Triaged reduceAndName(Compiler &compiler, const FailingCase &failing,
                      Compiler *linked) {
  ShortTimeoutCompiler quick(compiler);
  quick.waitsForCrashes = failing.failure.kind == Kind::Crash;
  // Below TOSA a failing case may be slow throughout. One that hangs has to be
  // reduced to the end, since only that tells it from one that is merely slow.
  if (endsBelowTosa(failing.testCase.passes) &&
      failing.failure.kind != Kind::Hang)
    quick.patience = kSlowStepsBelowTosa;
  Reduction reduction = reduce(quick, failing, linked);
  quick.patience = UINT_MAX;
  FailingCase &reduced = reduction.failing;
  std::optional<Failure> confirmed =
      confirm(compiler, reduced.testCase, reduced.failure);
  if (confirmed)
    reduced.failure = *confirmed;
  Finding finding = blameAndName(quick, reduced);
  finding.flaky = !confirmed;
  return {std::move(finding), std::move(reduction.origin)};
}

/// A job that writes out of bounds can make the next ones fail in its process,
/// and reduction then ends at an innocent program. So a reduced case that does
/// not fail afresh is reduced again with a process for each job, where those
/// are cheap.
Triaged triageDirectly(Compiler &compiler, const FailingCase &failing,
                       Compiler *linked) {
  Triaged done = reduceAndName(compiler, failing, linked);
  if (!done.finding.flaky || done.finding.failure.kind == Kind::Hang ||
      compiler.capabilities().isExternal)
    return done;
  Forgetful fresh(compiler);
  std::optional<FailingCase> again = tryCase(fresh, failing.testCase);
  return again ? reduceAndName(fresh, *again, linked) : std::move(done);
}

/// Has the linked MLIR reduce and blame. That stands if the compiler fails on
/// the reduced case in just the same way, and else is a head start.
std::optional<Triaged> triageInLinked(Compiler &compiler, Compiler &linked,
                                      const FailingCase &failing) {
  std::optional<FailingCase> theirs =
      sharedFailure(linked, failing.testCase, failing.failure);
  if (!theirs)
    return std::nullopt;
  Triaged lead = triageDirectly(linked, *theirs, nullptr);
  Finding &finding = lead.finding;
  std::optional<FailingCase> ours = tryAfresh(compiler, finding.reduced);
  if (!ours)
    return std::nullopt;
  if (!failAlike(finding.reduced.program, ours->failure, finding.failure))
    return Triaged{triageDirectly(compiler, *ours, nullptr).finding,
                   lead.origin};
  ours->failure.note = finding.failure.note;
  finding.failure = std::move(ours->failure);
  finding.compiler = compiler.id();
  finding.blame.experiments.insert(
      finding.blame.experiments.begin(),
      {"use the linked MLIR, which the other experiments then ran in", true});
  return lead;
}

/// What reduction drops may be all that the linked MLIR could not take, such as
/// an operator of a later version. One bug must get one name either way.
Triaged triageOutside(Compiler &compiler, Compiler &linked,
                      const FailingCase &failing) {
  if (std::optional<Triaged> shared = triageInLinked(compiler, linked, failing))
    return std::move(*shared);
  Triaged done = triageDirectly(compiler, failing, &linked);
  if (std::optional<Triaged> shared = triageInLinked(
          compiler, linked, {done.finding.reduced, done.finding.failure}))
    done.finding = std::move(shared->finding);
  return done;
}

/// Has the linked MLIR reduce a failure that a back end inherits from it. That
/// stands if the back end says the same of the reduced case.
std::optional<Triaged> triageInherited(Compiler &backEnd, Compiler &linked,
                                       const FailingCase &failing) {
  std::optional<FailingCase> theirs =
      inheritedFailure(linked, failing.testCase, failing.failure);
  if (!theirs)
    return std::nullopt;
  Triaged lead = triageDirectly(linked, *theirs, nullptr);
  Case reduced = failing.testCase;
  reduced.program = lead.finding.reduced.program;
  reduced.inputs = lead.finding.reduced.inputs;
  reduced.passes.clear();
  reduced.options.clear();
  if (!comparesValues(lead.finding.reduced.oracle))
    addPlaceholderInputs(reduced);
  std::optional<FailingCase> ours = tryAfresh(backEnd, reduced);
  if (!ours || !saysTheSame(ours->failure, lead.finding.failure))
    return std::nullopt;
  return Triaged{blameAndName(backEnd, *ours), std::move(lead.origin)};
}

} // namespace

std::optional<FailingCase> sharedFailure(Compiler &linked, const Case &testCase,
                                         const Failure &failure) {
  ShortTimeoutCompiler quick(linked);
  std::optional<FailingCase> own = tryCase(quick, testCase);
  return own && failAlike(testCase.program, failure, own->failure)
             ? own
             : std::nullopt;
}

Finding explain(Compiler &compiler, const Case &testCase,
                const Failure &failure) {
  FailingCase failing = cutPipeline(
      compiler,
      tryCase(compiler, testCase).value_or(FailingCase{testCase, failure}));
  Finding finding = blameAndName(
      compiler, wronglyRefusedOutput(compiler, failing).value_or(failing));
  finding.reduced = finding.original = testCase;
  return finding;
}

std::vector<Finding> triage(Compiler &compiler, const Case &testCase,
                            const Failure &failure,
                            const TriageOptions &options) {
  // A hang has had its full time once, and gets it again when it is confirmed.
  ShortTimeoutCompiler quick(compiler);
  quick.waitsForCrashes = true;
  std::optional<FailingCase> failing =
      tryCase(failure.kind == Kind::Hang ? quick : compiler, testCase);
  bool flaky =
      !failing || !isSameBug(causeOf(testCase.program, failing->failure),
                             causeOf(testCase.program, failure));
  for (int i = 0; !failing && i < kConfirmations; ++i)
    failing = tryAfresh(compiler, testCase);

  std::vector<Finding> findings;
  for (int round = 0; failing && round < kMaxFindings; ++round) {
    std::optional<Triaged> done;
    if (options.linked)
      done = compiler.capabilities().showsSteps
                 ? triageOutside(compiler, *options.linked, *failing)
                 : triageInherited(compiler, *options.linked, *failing);
    if (!done)
      done = triageDirectly(compiler, *failing, options.linked);
    Finding &finding = done->finding;
    if (options.linked && finding.isOfBackEnd)
      markIfInherited(*options.linked, finding);
    // A hang that ends within the full time is only a slow program.
    bool isReal = !finding.isRefuted &&
                  (!finding.flaky || finding.failure.kind != Kind::Hang);
    finding.original = testCase;
    finding.flaky |= std::exchange(flaky, false);
    if (isReal && llvm::none_of(findings, [&](const Finding &other) {
          return other.signature == finding.signature;
        }))
      findings.push_back(std::move(finding));
    std::optional<Case> rest =
        options.findAll ? withoutOperators(failing->testCase, done->origin)
                        : std::nullopt;
    if (rest && !compiler.capabilities().isExternal)
      compiler.restart();
    failing = rest ? tryCase(quick, std::move(*rest)) : std::nullopt;
  }
  return findings;
}

} // namespace tosafuzz
