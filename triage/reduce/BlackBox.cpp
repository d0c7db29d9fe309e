#include "triage/reduce/BlackBox.h"

#include "passes/Catalog.h"
#include "triage/reduce/Subgraph.h"

namespace tosafuzz {

std::vector<Case> foldedForms(Compiler &linked, const Case &testCase) {
  Job job{testCase.program};
  job.passes = {stock::kCanonicalize};
  job.finish = Finish::Import;
  std::optional<Program> folded = linked.run(job).program;
  if (!folded)
    return {};
  Case plain = testCase;
  plain.program = std::move(*folded);
  tidy(plain);
  // A back end may have a path of its own for a program that computes nothing,
  // so this gives it a constant to compute.
  Case busy = plain;
  Node constant =
      makeConstant(busy.program, Tensor::ofFloats(Element::F32, {}, {0}));
  busy.program.body.results.push_back(constant.results[0]);
  busy.program.body.nodes.push_back(std::move(constant));
  return {std::move(plain), std::move(busy)};
}

/// Whether `value` is one number, and lies in a `range` like "0.9 .. 1.1". The
/// range goes when the operator that rounds does.
static bool liesIn(llvm::StringRef value, llvm::StringRef range) {
  auto [first, rest] = range.split(" .. ");
  double number = 0, low = 0, high = 0;
  return !value.getAsDouble(number) && !first.getAsDouble(low) &&
         !rest.split(' ').first.getAsDouble(high) && low <= number &&
         number <= high;
}

bool keepsWrongValue(const Failure &candidate, const Failure &earlier) {
  if (candidate.wrong.empty())
    return earlier.wrong.empty();
  const std::vector<WrongElement> &now = candidate.wrong.front().elements;
  return llvm::any_of(earlier.wrong, [&](const WrongResult &result) {
    if (now.empty() || result.elements.empty())
      return now.empty() == result.elements.empty();
    const WrongElement &before = result.elements.front();
    return now.front().actual == before.actual &&
           (now.front().allowed == before.allowed ||
            liesIn(now.front().allowed, before.allowed));
  });
}

} // namespace tosafuzz
