#include "passes/Catalog.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz::stock {

static unsigned contentOf(const Node &node) {
  switch (node.op) {
  case Op::Call:
    return Calls;
  case Op::WhileLoop:
    return Loops | Structured;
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
    return Named;
  case Op::Const:
    return node.attrs.text(Attr::Form) == "ARITH" ? ArithConstants : 0;
  default:
    return 0;
  }
}

unsigned contentOf(const Program &program) {
  unsigned content = Anything | (program.variables.empty() ? 0 : Variables);
  llvm::BitVector constant(program.types.size());
  walk(program.body, [&](const Node &node) {
    content |= contentOf(node);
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

Pass spell(const PassInfo &pass, llvm::function_ref<bool()> wanted) {
  llvm::SmallVector<llvm::StringRef, 2> added;
  for (llvm::StringRef option : llvm::split(pass.options, ' '))
    if (!option.empty() && wanted())
      added.push_back(option);
  if (added.empty())
    return pass.text;
  Pass plain = pass.text;
  std::vector<std::string> options = plain.options();
  options.insert(options.end(), added.begin(), added.end());
  return plain.withOptions(options);
}

bool suits(const PassInfo &pass, unsigned content) {
  // A pass sees one function at a time, so it cannot retype a call.
  bool changesSignatures = pass.worksOn >= WideIntegers;
  return (content & pass.worksOn) && !(changesSignatures && (content & Calls));
}

} // namespace tosafuzz::stock
