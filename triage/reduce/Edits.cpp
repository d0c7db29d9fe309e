#include "triage/reduce/Edits.h"

#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

Node &nodeAt(Case &testCase, size_t position) {
  Node *found = nullptr;
  size_t index = 0;
  walk(testCase.program.body, [&](Node &node) {
    if (index++ == position)
      found = &node;
  });
  return *found;
}

void forEachNode(const Case &testCase,
                 llvm::function_ref<void(size_t, const Node &)> visit) {
  size_t position = 0;
  walk(testCase.program.body,
       [&](const Node &node) { visit(position++, node); });
}

const Tensor *leafOf(const Case &testCase, ValueId id) {
  for (auto [argument, input] :
       llvm::zip(testCase.program.body.arguments, testCase.inputs))
    if (argument == id)
      return &input;
  const Node *definition = definitions(testCase.program)[id];
  return definition && isConstant(definition->op)
             ? definition->attrs.tensor(Attr::Values)
             : nullptr;
}

void setLeaf(Case &testCase, ValueId id, const Tensor &tensor) {
  Type &type = testCase.program.types[id];
  type.element = tensor.element();
  if (type.ranked) {
    type.shape.resize(tensor.shape().size());
    for (auto [declared, size] : llvm::zip(type.shape, tensor.shape()))
      declared = declared == kDynamic ? kDynamic : size;
  }
  for (auto [argument, input] :
       llvm::zip(testCase.program.body.arguments, testCase.inputs))
    if (argument == id)
      input = tensor;
  walk(testCase.program.body, [&](Node &node) {
    if (isConstant(node.op) && llvm::is_contained(node.results, id))
      node.attrs.set(Attr::Values, tensor);
  });
}

std::vector<ValueId> leavesOf(const Case &testCase) {
  const ValueIds &arguments = testCase.program.body.arguments;
  std::vector<ValueId> leaves(arguments.begin(),
                              arguments.begin() + testCase.inputs.size());
  walk(testCase.program.body, [&](const Node &node) {
    if (node.op == Op::Const && node.results.size() == 1 &&
        node.attrs.tensor(Attr::Values))
      leaves.push_back(node.results.front());
  });
  return leaves;
}

bool followShapes(Case &testCase) {
  Program followed = testCase.program;
  if (llvm::errorToBool(updateShapes(followed, argumentShapes(testCase))))
    return testCase.oracle == Oracle::Verifier;
  testCase.program = std::move(followed);
  return true;
}

} // namespace tosafuzz
