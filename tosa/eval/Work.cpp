#include "tosa/eval/Work.h"

#include "tosa/spec/Operators.h"

namespace tosafuzz {

static int64_t elementsOf(const Type &type) {
  return std::abs(elementCount(type.shape));
}

double workOf(const Program &program, const Node &node) {
  constexpr double kStepsPerElement = 16;
  if (node.results.empty() || !node.regions.empty() || isConstant(node.op))
    return 1;
  const Type &result = program.types[node.results[0]];
  Family family = infoOf(node.op).family;
  double terms = 0;
  if (result.shape.empty() || node.operands.empty())
    terms = 0;
  else if (family == Family::Pooling)
    terms = elementCount(node.attrs.ints(Attr::Kernel));
  else if (family == Family::Fft)
    terms = 4.0 * elementsOf(program.types[node.operands[0]]) /
            std::max<int64_t>(result.shape.front(), 1);
  else if (node.operands.size() > 1 &&
           (family == Family::Convolution || family == Family::MatMul))
    terms =
        double(elementsOf(program.types[node.operands[1]])) /
        std::max<int64_t>(result.shape.back(), 1) /
        (family == Family::MatMul ? std::max<int64_t>(result.shape[0], 1) : 1);
  double read =
      node.operands.empty() ? 0 : elementsOf(program.types[node.operands[0]]);
  return read + (kStepsPerElement + terms) * elementsOf(result);
}

double workOf(const Program &program) {
  double work = 0;
  walk(program.body, [&](const Node &node) { work += workOf(program, node); });
  return work;
}

int64_t largestTensor(const Program &program) {
  int64_t largest = 0;
  for (const Type &type : program.types)
    largest = std::max(largest, elementsOf(type));
  return largest;
}

} // namespace tosafuzz
