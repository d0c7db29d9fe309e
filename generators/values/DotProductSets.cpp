#include "generators/values/DotProductSets.h"

#include "tosa/spec/Legality.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace tosafuzz {
namespace {

/// The appendix's B: the largest input whose square the output can hold.
double largestFactor(Element input, Element output) {
  bool isNarrow = output == Element::F16;
  switch (input) {
  case Element::F8E4M3:
    return output == input ? 20 : isNarrow ? 240 : 448;
  case Element::F8E5M2:
    return output == input || isNarrow ? 224 : 57344;
  case Element::F16:
    return isNarrow ? 255.875 : 65504;
  default:
    return 0x1p64 - (input == Element::BF16 ? 0x1p56 : 0x1p40);
  }
}

/// For each axis of an operand, how many positions of the kernel it spans: 1
/// for an axis that the sum does not run along. The positions repeat.
Shape kernelAxes(const Program &program, const Node &node, size_t operand) {
  const Shape &shape = program.types[node.operands[operand]].shape;
  Shape spans(shape.size(), 1);
  auto copy = [&](llvm::ArrayRef<int64_t> sizes, size_t first) {
    llvm::copy(sizes, spans.begin() + first);
  };
  if (node.op == Op::ReduceSum) {
    int64_t axis = node.attrs.integer(Attr::Axis);
    spans[axis] = shape[axis];
  } else if (node.op == Op::MatMul) {
    spans[2 - operand] = shape[2 - operand];
  } else if (node.op == Op::AvgPool2D) {
    copy(node.attrs.ints(Attr::Kernel), 1);
  } else if (infoOf(node.op).family == Family::Fft) {
    copy(llvm::ArrayRef(shape).drop_front(), 1);
  } else if (operand < 2) {
    llvm::ArrayRef<int64_t> weight = program.types[node.operands[1]].shape;
    if (node.op == Op::DepthwiseConv2D)
      copy(weight.take_front(2), 1 - operand);
    else
      copy(weight.drop_front(), 1);
  }
  return spans;
}

int64_t kernelPosition(int64_t index, const Shape &shape, const Shape &spans) {
  int64_t position = 0;
  int64_t step = 1;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    position += index % shape[axis] % spans[axis] * step;
    step *= spans[axis];
  }
  return position;
}

/// The appendix's `tosa_pro_fp_data`, for one parameter of one set.
class SetValues {
public:
  SetValues(unsigned set, unsigned parameter, int64_t kernelSize,
            double largest, size_t count)
      : set(set), parameter(parameter), kernelSize(kernelSize),
        largest(largest) {
    for (auto [index, stream] : llvm::enumerate(data))
      stream = setData(3 * set + index, 2 * count);
  }

  double at(int64_t k, size_t i) const {
    const std::vector<double> &own = data[parameter];
    auto size = static_cast<double>(kernelSize);
    if (set == 1) {
      double scale = largest / std::sqrt(size + 1);
      return (parameter == 2 ? scale * scale : scale) *
             ((own[2 * i] < 0 ? -0.75 : 0.75) + 0.25 * own[2 * i + 1]);
    }
    if (parameter == 2)
      return 0;
    // In sets 0 and 4 one of the two factors is zero.
    bool isZero = (data[0][i] < 0) == (parameter == 0);
    switch (set) {
    case 0:
      return isZero ? 0 : data[1][i];
    case 2:
      return k == 0 ? 1 : own[i] / std::sqrt(size);
    case 3:
      return k == 0 ? (own[2 * i] < 0 ? -16 : 16)
                    : std::exp(2 * own[2 * i]) * own[2 * i + 1];
    case 4:
      if (k == kernelSize / 2)
        return isZero ? -0.5 : 0.5;
      return isZero ? 0 : largest / std::sqrt(size) * data[1][i];
    default:
      return largest / std::sqrt(size) * own[i];
    }
  }

private:
  unsigned set;
  unsigned parameter;
  int64_t kernelSize;
  double largest;
  std::array<std::vector<double>, 3> data;
};

void setValues(Case &testCase, ValueId id, const Tensor &values) {
  Graph &body = testCase.program.body;
  for (auto [argument, input] : llvm::zip(body.arguments, testCase.inputs))
    if (argument == id)
      input = values;
  for (Node &node : body.nodes)
    if (isConstant(node.op) && node.results[0] == id)
      node.attrs.set(Attr::Values, values);
}

} // namespace

std::vector<double> setData(uint32_t set, size_t count) {
  uint32_t multiplier = (8 * set + 1) * 0x705A5E75;
  uint32_t state = 1;
  std::vector<double> values(count);
  for (double &value : values) {
    state = state * multiplier + 1;
    value = (state >> 31 == 0 ? 1.0F : -1.0F) *
            static_cast<float>(state & 0x7FFFFFFF) / 0x1p31F;
  }
  return values;
}

bool hasDotProductSets(Op op, const Row &row) {
  Family family = infoOf(op).family;
  return isFloat(row.result) && !row.isBeyondSpec() &&
         (family == Family::Convolution || family == Family::Fft ||
          op == Op::MatMul || op == Op::ReduceSum || op == Op::AvgPool2D);
}

void fillDotProductSet(Case &testCase, unsigned set) {
  const Program &program = testCase.program;
  const Node &node = *llvm::find_if(program.body.nodes, [](const Node &each) {
    return !isConstant(each.op);
  });
  const Row &row = *rowOf(program, node);
  // The two parts of a complex input are one parameter, one after the other.
  bool isComplex = infoOf(node.op).family == Family::Fft;
  int64_t kernelSize = elementCount(kernelAxes(program, node, 0)) *
                       (isComplex ? std::ssize(node.operands) : 1);
  for (auto [index, id] : llvm::enumerate(node.operands)) {
    if (operandInfo(node.op, index).role != Role::Data)
      continue;
    const Type &type = program.types[id];
    Shape spans = kernelAxes(program, node, index);
    std::vector<double> values(elementCount(type.shape));
    size_t first = isComplex ? index * values.size() : 0;
    SetValues source(set, isComplex ? 0 : index, kernelSize,
                     largestFactor(row.operands[0], row.result),
                     first + values.size());
    for (auto [i, value] : llvm::enumerate(values))
      value = source.at(kernelPosition(i, type.shape, spans), first + i);
    setValues(testCase, id, Tensor::ofFloats(type.element, type.shape, values));
  }
}

} // namespace tosafuzz
