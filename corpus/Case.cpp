#include "corpus/Case.h"

#include "support/Enums.h"

namespace tosafuzz {

/// In the order of Oracle.
static constexpr llvm::StringLiteral kNames[] = {
    "verifier", "shapes", "rewrite", "lowering", "codegen"};

llvm::ArrayRef<Oracle> allOracles() {
  static constexpr auto kAll = enumerators<Oracle, std::size(kNames)>();
  return kAll;
}

llvm::StringRef nameOf(Oracle oracle) {
  return kNames[static_cast<size_t>(oracle)];
}

std::optional<Oracle> parseOracle(llvm::StringRef name) {
  return findByName(allOracles(), name);
}

std::vector<Shape> argumentShapes(const Case &testCase) {
  std::vector<Shape> shapes;
  shapes.reserve(testCase.program.body.arguments.size());
  for (const Tensor &input : testCase.inputs)
    shapes.push_back(input.shape());
  if (shapes.empty())
    for (ValueId argument : testCase.program.body.arguments)
      shapes.push_back(testCase.program.types[argument].shape);
  return shapes;
}

} // namespace tosafuzz
