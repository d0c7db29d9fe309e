// Edits that ask whether a failure needs a particular operator at all.

#include "tosa/spec/Operators.h"
#include "triage/reduce/Edits.h"
#include "triage/reduce/Subgraph.h"

namespace tosafuzz {
namespace {

/// The program's results are what it was given, or the constants that it holds.
bool returnLeaf(Case &testCase, ValueId leaf) {
  testCase.program.body.results = {leaf};
  return true;
}

bool replaceByValue(Case &testCase, size_t position) {
  KnownValues values = knownValues(testCase);
  Node &node = testCase.program.body.nodes[position];
  ValueId result = node.results.front();
  if (!values[result])
    return false;
  testCase.program.types[result] = values[result]->type();
  node = Node{Op::Const, {}, {result}};
  node.attrs.set(Attr::Values, *values[result]);
  return true;
}

/// Keeps only the operator's first operand, or only the type of its result.
bool replaceByPlainOperator(Case &testCase, size_t position, Op plain,
                            bool keepsOperand) {
  KnownValues values = knownValues(testCase);
  Node old = testCase.program.body.nodes[position];
  ValueId result = old.results.front();
  if (!values[result] || old.operands.empty())
    return false;
  ValueId operand = keepsOperand ? old.operands.front()
                                 : addArgument(testCase, values[result]->type(),
                                               *values[result]);
  testCase.program.types[result] = Type(testCase.program.types[operand]);
  testCase.program.body.nodes[position] = Node{plain, {operand}, {result}};
  return followShapes(testCase);
}

} // namespace

Edits operatorEdits(const Case &testCase) {
  // Each is plainer than those after it. A back end may drop an identity.
  constexpr Op kPlain[] = {Op::Identity, Op::Abs, Op::BitwiseNot,
                           Op::LogicalNot};
  Edits edits;
  const Program &program = testCase.program;
  std::vector<size_t> positions = operatorPositions(program);
  if (!positions.empty())
    for (ValueId leaf : leavesOf(testCase))
      edits.emplace_back([=](Case &each) { return returnLeaf(each, leaf); });
  for (size_t position : positions) {
    const Node &node = program.body.nodes[position];
    if (node.results.size() != 1)
      continue;
    edits.emplace_back(
        [=](Case &each) { return replaceByValue(each, position); });
    for (Op plain : llvm::ArrayRef(kPlain).take_until(
             [&](Op op) { return op == node.op; }))
      for (bool keepsOperand : {true, false})
        edits.emplace_back([=](Case &each) {
          return replaceByPlainOperator(each, position, plain, keepsOperand);
        });
  }
  return edits;
}

} // namespace tosafuzz
