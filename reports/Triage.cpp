#include "reports/Triage.h"

#include "oracles/Values.h"
#include "reports/Signature.h"
#include "reports/reduce/Reducer.h"
#include "reports/reduce/Subgraph.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

/// How many fresh processes a finding must fail in, and how many bugs one case
/// is searched for.
static constexpr int kConfirmations = 2;
static constexpr int kMaxFindings = 16;

static Finding describe(Compiler &compiler, const Failing &failing) {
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

static std::optional<Failing> tryAfresh(Compiler &compiler,
                                        const Case &testCase) {
  compiler.restart();
  return tryCase(compiler, testCase);
}

static bool recursEveryTime(Compiler &compiler, const Failing &failing) {
  for (int i = 0; i < kConfirmations; ++i) {
    std::optional<Failing> again = tryAfresh(compiler, failing.testCase);
    if (!again || again->failure.kind != failing.failure.kind)
      return false;
  }
  return true;
}

/// The case without the operators at the given positions.
static std::optional<Case> without(const Case &testCase,
                                   llvm::ArrayRef<size_t> removed) {
  std::vector<size_t> rest = operatorPositions(testCase.program);
  llvm::erase_if(rest, [&](size_t position) {
    return llvm::is_contained(removed, position);
  });
  if (rest.empty() || removed.empty())
    return std::nullopt;
  return subgraphOf(testCase, knownValues(testCase), rest);
}

Finding explain(Compiler &compiler, const Case &testCase,
                const Failure &failure) {
  Failing failing =
      tryCase(compiler, testCase).value_or(Failing{testCase, failure});
  Finding finding =
      describe(compiler, cutPipeline(compiler, std::move(failing)));
  finding.reduced = finding.original = testCase;
  return finding;
}

std::vector<Finding> triage(Compiler &compiler, const Case &testCase,
                            const Failure &failure,
                            const TriageOptions &options) {
  std::optional<Failing> failing = tryCase(compiler, testCase);
  bool flaky = !failing || failing->failure.kind != failure.kind;
  for (int i = 0; !failing && i < kConfirmations; ++i)
    failing = tryAfresh(compiler, testCase);

  std::vector<Finding> findings;
  for (int round = 0; failing && round < kMaxFindings; ++round) {
    Reduction reduction = reduce(compiler, *failing);
    Finding finding = describe(compiler, reduction.failing);
    finding.original = testCase;
    finding.flaky = std::exchange(flaky, false) ||
                    !recursEveryTime(compiler, reduction.failing);
    if (llvm::none_of(findings, [&](const Finding &other) {
          return other.signature == finding.signature;
        }))
      findings.push_back(std::move(finding));
    std::optional<Case> rest =
        options.findAll ? without(failing->testCase, reduction.origin)
                        : std::nullopt;
    failing = rest ? tryCase(compiler, std::move(*rest)) : std::nullopt;
  }
  return findings;
}

} // namespace tosafuzz
