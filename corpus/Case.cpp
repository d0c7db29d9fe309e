#include "corpus/Case.h"

namespace tosafuzz {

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
