#include "corpus/Traits.h"

#include "support/Random.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

llvm::StringRef nameOf(OperandForm form) {
  static constexpr llvm::StringLiteral kNames[] = {
      "argument", "computed", "splat", "dense", "resource"};
  return kNames[static_cast<size_t>(form)];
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
  uint64_t marks = 0;
  auto mark = [&](const Type &type) {
    marks |= (type.isStatic() ? 0 : 1) | (type.ranked ? 0 : 2) |
             (type.quantized.empty() ? 0 : 4);
    return uint64_t(1) << static_cast<unsigned>(type.element);
  };
  for (auto [index, operand] : llvm::enumerate(node.operands)) {
    operandElements |= mark(program.types[operand]);
    OperandForm form = formOf(definitionOf(operand));
    marks |= form == OperandForm::Resource ? 8 : 0;
    if (operandInfo(node.op, index).role == Role::Data)
      marks |= isConstant(form) ? 32 : 64;
    else if (!isConstant(form))
      marks |= 16;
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
