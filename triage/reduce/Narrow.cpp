#include "triage/reduce/Narrow.h"

#include "tosa/eval/Evaluator.h"
#include "triage/reduce/Edits.h"
#include "triage/reduce/Subgraph.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

std::vector<Case> narrowerCases(const Case &testCase) {
  std::vector<Case> cases;
  auto add = [&](std::optional<Case> smaller) {
    if (smaller && *smaller != testCase &&
        !llvm::is_contained(cases, *smaller) &&
        !evaluate(smaller->program, smaller->inputs).stop)
      cases.push_back(std::move(*smaller));
  };
  std::vector<size_t> operators = operatorPositions(testCase.program);
  if (operators.size() > 1) {
    KnownValues values = knownValues(testCase);
    for (size_t length : {1, 2})
      for (size_t first = 0; first + length <= operators.size(); ++first)
        add(subgraphOf(testCase, values,
                       llvm::ArrayRef(operators).slice(first, length)));
    return cases;
  }
  for (ValueId leaf : leavesOf(testCase))
    for (auto [axis, size] : llvm::enumerate(leafOf(testCase, leaf)->shape()))
      for (int64_t length : {int64_t{1}, size / 2, size - 1})
        if (length >= 1 && length < size)
          add(withSize(testCase, leaf, axis, length));
  return cases;
}

} // namespace tosafuzz
