#include "triage/Inherited.h"

#include "compiler/diagnostics/Wording.h"
#include "generators/pipelines/Pipelines.h"
#include "passes/Catalog.h"
#include "triage/Family.h"
#include "triage/ShortTimeouts.h"

namespace tosafuzz {

/// The first failure that `accepts`, of what any compiler that is built on MLIR
/// does to the program: the canonicalizer, or a standard lowering.
static std::optional<FailingCase>
findInLowerings(Compiler &linked, Case testCase,
                llvm::function_ref<bool(const Failure &)> accepts) {
  ShortTimeoutCompiler quick(linked);
  testCase.options.clear();
  std::vector<Passes> pipelines =
      standardPipelines(Oracle::Lowering, testCase.program, linked.passes());
  const Passes canonicalize{Pass(stock::kCanonicalize)};
  pipelines.push_back(canonicalize);
  for (Passes &passes : pipelines) {
    testCase.oracle =
        passes == canonicalize ? Oracle::Rewrite : Oracle::Lowering;
    testCase.passes = std::move(passes);
    std::optional<FailingCase> failing = tryCase(quick, testCase);
    if (failing && accepts(failing->failure))
      return failing;
  }
  return std::nullopt;
}

bool saysTheSame(const Failure &ofBackEnd, const Failure &ofLowering) {
  // What is invalid IR to us is an error of some kind to a back end, so the
  // kinds need not agree. A bare signal or a timeout says nothing.
  return ofBackEnd.kind != Kind::Hang && !gistOf(ofLowering.message).empty() &&
         llvm::StringRef(ofBackEnd.message).contains(ofLowering.message);
}

std::optional<FailingCase> inheritedFailure(Compiler &linked,
                                            const Case &testCase,
                                            const Failure &failure) {
  return findInLowerings(linked, testCase, [&](const Failure &theirs) {
    return saysTheSame(failure, theirs);
  });
}

void markIfInherited(Compiler &linked, Finding &finding) {
  Failure &ours = finding.failure;
  bool diesSilently = ours.kind == Kind::Crash && gistOf(ours.message).empty();
  // In a reduced program there is room for only one bug, so less proof will do:
  // undefined behaviour and broken IR end otherwise in each compiler.
  auto isSame = [&](const Failure &theirs) {
    return saysTheSame(ours, theirs) ||
           (ours.kind == Kind::Miscompile &&
            theirs.symptom == Symptom::Undefined) ||
           (diesSilently && llvm::is_contained({Kind::Crash, Kind::InvalidIR,
                                                Kind::RejectsValid},
                                               theirs.kind));
  };
  bool isInherited =
      findInLowerings(linked, finding.reduced, isSame).has_value();
  finding.blame.experiments.push_back({"use MLIR's own lowering", isInherited});
  if (!isInherited)
    return;
  finding.family = kInheritedFamily;
  finding.priority = kLowestPriority;
  ours.note += (ours.note.empty() ? "" : " ") +
               std::string("MLIR's own lowering fails in just this way, so the "
                           "bug is probably inherited.");
}

} // namespace tosafuzz
