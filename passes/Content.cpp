#include "passes/Content.h"

#include "tosa/spec/Operators.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

namespace tosafuzz::stock {

unsigned contentOf(Op op) {
  switch (op) {
  case Op::Call:
    return Calls;
  case Op::WhileLoop:
    return WhileLoops | Structured;
  case Op::CondIf:
  case Op::Scatter:
    return Structured;
  case Op::Transpose:
    return Transposes | Named;
  case Op::TransposeConv2D:
    return TransposedConvolutions | Decomposable | Named;
  case Op::DepthwiseConv2D:
    return Decomposable | Named;
  case Op::Conv2D:
  case Op::Conv3D:
  case Op::MatMul:
  case Op::AvgPool2D:
  case Op::MaxPool2D:
  case Op::MatMulT:
    return Named;
  case Op::AvgPool2DAdaptive:
  case Op::MaxPool2DAdaptive:
    return Named | UnresolvedShapes;
  case Op::VariableRead:
  case Op::VariableWrite:
    return Variables;
  default:
    return infoOf(op).family == Family::Shape && !isConstant(op)
               ? unsigned(UnresolvedShapes)
               : 0;
  }
}

unsigned contentOf(const Program &program) {
  unsigned content = Anything | (program.variables.empty() ? 0 : Variables);
  llvm::BitVector constant(program.types.size());
  walk(program.body, [&](const Node &node) {
    content |= contentOf(node.op);
    if (node.attrs.text(Attr::Form) == "ARITH")
      content |= ArithConstants;
    if (isConstant(node.op))
      constant.set(node.results[0]);
    else if (llvm::all_of(node.operands,
                          [&](ValueId id) { return constant[id]; }))
      content |= ConstantOperators;
  });
  for (const Type &type : program.types)
    content |= (type.isStatic() ? 0 : HiddenShapes) |
               (type.element == Element::I64 ? WideIntegers : 0) |
               (type.element == Element::F64 ? WideFloats : 0) |
               (isUnsigned(type.element) ? UnsignedIntegers : 0);
  return content;
}

unsigned loweredContentOf(const Program &program) {
  unsigned content = contentOf(program) | LinalgOps;
  walk(program.body, [&](const Node &node) {
    if (isConstant(node.op) || node.results.empty())
      return;
    Family family = infoOf(node.op).family;
    Element element = program.types[node.results[0]].element;
    if (family == Family::Convolution || family == Family::MatMul)
      content |= Contractions | Reductions;
    if (family == Family::Reduction || family == Family::Pooling ||
        node.op == Op::ArgMax)
      content |= Reductions;
    if (node.op == Op::Pad || family == Family::Convolution ||
        family == Family::Pooling)
      content |= Pads;
    if (node.op == Op::Scatter)
      content |= ForLoops;
    if (node.op == Op::Clz || node.op == Op::Cast || node.op == Op::Pow ||
        family == Family::Fft || (family == Family::Unary && isFloat(element)))
      content |= MathOps;
    content |= !isFloat(element) || family == Family::Image ? Integers
               : bitWidth(element) == 16                    ? NarrowFloats
                                                            : 0;
  });
  return content;
}

} // namespace tosafuzz::stock
