#include "corpus/Traits.h"

#include "support/Random.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

llvm::StringRef nameOf(OperandForm form) {
  switch (form) {
  case OperandForm::Argument:
    return "argument";
  case OperandForm::Computed:
    return "computed";
  case OperandForm::Splat:
    return "splat";
  case OperandForm::Dense:
    return "dense";
  case OperandForm::Resource:
    return "resource";
  }
  llvm_unreachable("every form is handled above");
}

OperandForm formOf(const Node *definition) {
  if (!definition)
    return OperandForm::Argument;
  const Tensor *values = definition->attrs.tensor(Attr::Values);
  if (!isConstant(definition->op) || !values)
    return OperandForm::Computed;
  if (definition->attrs.text(Attr::Form) == "RESOURCE")
    return OperandForm::Resource;
  return values->isSplat() ? OperandForm::Splat : OperandForm::Dense;
}

uint64_t nodeTraits(const Program &program, const Node &node,
                    llvm::function_ref<const Node *(ValueId)> definitionOf) {
  uint64_t hash = mixBits(static_cast<uint64_t>(node.op));
  // Sets rather than sequences, so that the length of a list does not count.
  uint64_t operandElements = 0;
  enum Mark : uint8_t {
    HiddenSize = 1,
    HiddenRank = 2,
    Quantized = 4,
    ResourceOperand = 8,
    RuntimeParameter = 16,
    ConstantData = 32,
    RuntimeData = 64,
    Encoded = 128,
  };
  uint64_t marks = 0;
  auto mark = [&](const Type &type) {
    marks |= (type.isStatic() ? 0 : HiddenSize) |
             (type.ranked ? 0 : HiddenRank) |
             (type.quantized.empty() ? 0 : Quantized) |
             (type.encoding.empty() ? 0 : Encoded);
    return uint64_t(1) << static_cast<unsigned>(type.element);
  };
  for (auto [index, operand] : llvm::enumerate(node.operands)) {
    operandElements |= mark(program.types[operand]);
    OperandForm form = formOf(definitionOf(operand));
    marks |= form == OperandForm::Resource ? ResourceOperand : 0;
    if (operandInfo(node.op, index).role == Role::Data)
      marks |= isConstant(form) ? ConstantData : RuntimeData;
    else if (!isConstant(form))
      marks |= RuntimeParameter;
  }
  uint64_t resultElements = 0;
  for (ValueId result : node.results)
    resultElements |= mark(program.types[result]);
  // Control flow only passes values on, whatever their types.
  if (node.regions.empty())
    hash = mixBits(mixBits(hash, operandElements), resultElements);
  for (const Attribute &entry : node.attrs.entries) {
    auto key = static_cast<uint64_t>(entry.key);
    if (node.attrs.flag(entry.key))
      hash = mixBits(hash, key);
    llvm::ArrayRef<llvm::StringLiteral> keywords = infoOf(entry.key).keywords;
    for (size_t i = 1; i < keywords.size(); ++i)
      if (node.attrs.text(entry.key) == keywords[i])
        hash = mixBits(mixBits(hash, key), i);
  }
  return mixBits(hash, marks);
}

void forEachOperator(
    const Program &program,
    llvm::function_ref<void(const Node &, uint64_t traits)> visit) {
  std::vector<const Node *> defining = definitions(program);
  walk(program.body, [&](const Node &node) {
    if (!isConstant(node.op))
      visit(node, nodeTraits(program, node,
                             [&](ValueId id) { return defining[id]; }));
  });
}

} // namespace tosafuzz
