#include "triage/Triage.h"

#include "oracles/ValueOracles.h"
#include "triage/ShortTimeouts.h"
#include "triage/Signature.h"
#include "triage/reduce/Reducer.h"
#include "triage/reduce/Subgraph.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

/// How many fresh processes a finding must fail in, and how many bugs one case
/// is searched for.
static constexpr int kConfirmations = 2;
static constexpr int kMaxFindings = 16;

static Finding describe(Compiler &compiler, const FailingCase &failing) {
  Finding finding;
  finding.blame = blameStep(compiler, failing, /*withIR=*/true);
  finding.signature = signatureOf(failing, finding.blame);
  finding.failure = failing.failure;
  if (std::string jit =
          confirmWithJit(compiler, failing.testCase, failing.failure);
      !jit.empty())
    finding.failure.note += (finding.failure.note.empty() ? "" : " ") + jit;
  walk(failing.testCase.program.body, [&](const Node &node) {
    if (!isConstant(node.op))
      finding.ops.push_back(nameOf(node.op).str());
  });
  finding.reduced = finding.original = failing.testCase;
  finding.compiler = compiler.id();
  return finding;
}

static std::optional<FailingCase> tryAfresh(Compiler &compiler,
                                        const Case &testCase) {
  compiler.restart();
  return tryCase(compiler, testCase);
}

/// The failure as fresh processes show it; nothing unless each of them does.
static std::optional<Failure> confirm(Compiler &compiler,
                                      const FailingCase &failing) {
  std::optional<FailingCase> again;
  // A hang costs a whole timeout, and is confirmed once.
  int times = failing.failure.kind == Kind::Hang ? 1 : kConfirmations;
  for (int i = 0; i < times; ++i) {
    again = tryAfresh(compiler, failing.testCase);
    if (!again || again->failure.kind != failing.failure.kind)
      return std::nullopt;
  }
  return std::move(again->failure);
}

Finding explain(Compiler &compiler, const Case &testCase,
                const Failure &failure) {
  FailingCase failing =
      tryCase(compiler, testCase).value_or(FailingCase{testCase, failure});
  Finding finding =
      describe(compiler, cutPipeline(compiler, std::move(failing)));
  finding.reduced = finding.original = testCase;
  return finding;
}

std::vector<Finding> triage(Compiler &compiler, const Case &testCase,
                            const Failure &failure,
                            const TriageOptions &options) {
  ShortTimeoutCompiler quick(compiler);
  std::optional<FailingCase> failing = tryCase(quick, testCase);
  // A program that only looked small gets the full time after all.
  bool isSlow = failing && failing->failure.kind == Kind::Hang &&
                failure.kind != Kind::Hang;
  Compiler &searching = isSlow ? compiler : quick;
  if (isSlow)
    failing = tryCase(compiler, testCase);
  bool flaky = !failing || failing->failure.kind != failure.kind;
  for (int i = 0; !failing && i < kConfirmations; ++i)
    failing = tryAfresh(compiler, testCase);

  std::vector<Finding> findings;
  for (int round = 0; failing && round < kMaxFindings; ++round) {
    Reduction reduction = reduce(searching, *failing);
    std::optional<Failure> confirmed = confirm(compiler, reduction.failing);
    if (confirmed)
      reduction.failing.failure = *confirmed;
    Finding finding = describe(searching, reduction.failing);
    finding.original = testCase;
    finding.flaky = std::exchange(flaky, false) || !confirmed;
    // What hangs only for the impatient is merely slow.
    bool isReal = confirmed || finding.failure.kind != Kind::Hang;
    if (isReal && llvm::none_of(findings, [&](const Finding &other) {
          return other.signature == finding.signature;
        }))
      findings.push_back(std::move(finding));
    std::optional<Case> rest =
        options.findAll ? withoutOperators(failing->testCase, reduction.origin)
                        : std::nullopt;
    failing = rest ? tryCase(searching, std::move(*rest)) : std::nullopt;
  }
  return findings;
}

} // namespace tosafuzz
