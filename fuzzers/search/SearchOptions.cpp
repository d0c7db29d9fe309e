#include "fuzzers/search/SearchOptions.h"

#include "tosa/spec/Restrictions.h"

namespace tosafuzz {

bool SearchOptions::admits(const Case &testCase) const {
  if (!llvm::is_contained(oracles, testCase.oracle))
    return false;
  // A `verifier` case may narrow its target in order to be refused.
  const Target &target = generator.target;
  if (testCase.target != target &&
      (testCase.oracle != Oracle::Verifier || target != Target()))
    return false;
  if (comparesValues(testCase.oracle) &&
      (generator.passes
           ? !testCase.userPasses || testCase.passes != *generator.passes
           : testCase.userPasses))
    return false;
  if (generator.restrictions &&
      !whyOutside(*generator.restrictions, testCase.program).empty())
    return false;
  bool inFocus = true;
  walk(testCase.program.body, [&](const Node &node) {
    if (isConstant(node.op))
      return;
    auto hasChosenType = [&](ValueId id) {
      return llvm::is_contained(generator.types,
                                testCase.program.types[id].element);
    };
    inFocus &=
        generator.ops.empty() || llvm::is_contained(generator.ops, node.op);
    inFocus &= generator.types.empty() ||
               llvm::any_of(node.operands, hasChosenType) ||
               llvm::any_of(node.results, hasChosenType);
  });
  return inFocus;
}

} // namespace tosafuzz
