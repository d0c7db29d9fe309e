// Edits of what a program is made of, and of where its operands come from.

#include "corpus/Traits.h"
#include "tosa/spec/Operators.h"
#include "triage/reduce/Edits.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

void defineConstant(Case &testCase, ValueId replaced, const Tensor &value) {
  Program &program = testCase.program;
  Node constant = makeConstant(program, value);
  program.types.back().quantized = program.types[replaced].quantized;
  program.body.nodes.insert(program.body.nodes.begin(), std::move(constant));
}

ValueId lastValue(const Case &testCase) {
  return testCase.program.types.size() - 1;
}

/// Replaces a node that has regions by one run of one of them.
bool inlineRegion(Case &testCase, size_t position, size_t regionIndex) {
  Graph &body = testCase.program.body;
  Node node = body.nodes[position];
  Graph &region = node.regions[regionIndex];
  llvm::ArrayRef<ValueId> operands = node.operands;
  if (operands.size() < region.arguments.size())
    return false;
  for (auto [argument, operand] :
       llvm::zip(region.arguments, operands.take_back(region.arguments.size())))
    replaceUses(region, argument, operand);
  body.nodes.erase(body.nodes.begin() + position);
  body.nodes.insert(body.nodes.begin() + position, region.nodes.begin(),
                    region.nodes.end());
  // A loop's condition gives none of the loop's results, so it becomes one.
  bool isCondition = node.op == Op::WhileLoop && regionIndex == 0;
  llvm::ArrayRef<ValueId> results = isCondition ? operands : region.results;
  if (results.size() != node.results.size())
    return false;
  for (auto [old, result] : llvm::zip(node.results, results))
    replaceUses(body, old, result);
  if (isCondition)
    body.results.append(region.results);
  return true;
}

template <typename List>
void eraseAt(List &list, size_t index) {
  if (index < list.size())
    list.erase(list.begin() + index);
}

bool eraseNode(Graph &graph, const Node *erased) {
  for (auto [index, node] : llvm::enumerate(graph.nodes)) {
    if (&node == erased) {
      eraseAt(graph.nodes, index);
      return true;
    }
    if (llvm::any_of(node.regions,
                     [&](Graph &region) { return eraseNode(region, erased); }))
      return true;
  }
  return false;
}

/// Drops one operand of control flow, with the regions' arguments for it. A
/// loop loses the result for it too.
bool dropRegionOperand(Case &testCase, size_t position, size_t index) {
  Node &node = nodeAt(testCase, position);
  size_t argument = node.op == Op::CondIf ? index - 1 : index;
  eraseAt(node.operands, index);
  for (Graph &region : node.regions)
    eraseAt(region.arguments, argument);
  if (node.op == Op::WhileLoop && index < node.results.size()) {
    llvm::erase(testCase.program.body.results, node.results[index]);
    eraseAt(node.results, index);
    eraseAt(node.regions.back().results, index);
  }
  return true;
}

bool dropRegionResult(Case &testCase, size_t position, size_t index) {
  Node &node = nodeAt(testCase, position);
  llvm::erase(testCase.program.body.results, node.results[index]);
  eraseAt(node.results, index);
  for (Graph &region : node.regions)
    eraseAt(region.results, index);
  return true;
}

bool yieldArgument(Program &program, Graph &region, size_t index) {
  for (ValueId argument : region.arguments)
    if (program.types[argument] == program.types[region.results[index]]) {
      region.results[index] = argument;
      return true;
    }
  return false;
}

bool yieldZero(Program &program, Graph &region, size_t index) {
  Type type = program.types[region.results[index]];
  const Node *definition = definitions(program)[region.results[index]];
  if (!definition || isConstant(definition->op) || !type.ranked)
    return false;
  llvm::replace(type.shape, kDynamic, int64_t(1));
  region.nodes.push_back(
      makeConstant(program, Tensor::ofWords(type.element, type.shape, {0})));
  region.results[index] = region.nodes.back().results.front();
  return true;
}

void addRegionEdits(size_t position, const Node &node, Edits &edits) {
  for (size_t i = node.op == Op::CondIf ? 1 : 0; i < node.operands.size(); ++i)
    edits.emplace_back(
        [=](Case &c) { return dropRegionOperand(c, position, i); });
  for (size_t i = 0; i < node.results.size() && node.op != Op::WhileLoop; ++i)
    edits.emplace_back(
        [=](Case &c) { return dropRegionResult(c, position, i); });
  for (auto [r, region] : llvm::enumerate(node.regions))
    for (size_t i = 0; i < region.results.size(); ++i)
      for (auto *yield : {yieldArgument, yieldZero})
        edits.emplace_back([=, r = r](Case &c) {
          return yield(c.program, nodeAt(c, position).regions[r], i);
        });
}

void addOperandEdits(const Case &testCase, size_t position, const Node &node,
                     const KnownValues &values, Edits &edits) {
  std::vector<const Node *> definedBy = definitions(testCase.program);
  for (auto [index, operand] : llvm::enumerate(node.operands)) {
    const std::optional<Tensor> &value = values[operand];
    OperandForm form = formOf(definedBy[operand]);
    bool isData = operandInfo(node.op, index).role == Role::Data;
    bool isShared = llvm::count(node.operands, operand) > 1;
    auto rewire = [=, index = index](Case &c) {
      nodeAt(c, position).operands[index] = lastValue(c);
      return true;
    };
    // A parameter in a resource is often just one that a pass cannot read.
    bool isHidden = form == OperandForm::Resource;
    if (value &&
        (isData ? form != OperandForm::Argument || isShared : isHidden))
      edits.emplace_back([=, operand = operand](Case &c) {
        addArgument(c, Type(c.program.types[operand]), *value);
        return rewire(c);
      });
    if (value && (form == OperandForm::Computed ||
                  (!isData && (!isConstant(form) || isShared))))
      edits.emplace_back([=, operand = operand](Case &c) {
        // The constant goes first, and so moves every node on by one.
        Program &program = c.program;
        nodeAt(c, position).operands[index] = program.types.size();
        defineConstant(c, operand, *value);
        return true;
      });
  }
}

} // namespace

Edits structureEdits(const Case &testCase) {
  Edits edits;
  edits.emplace_back([](Case &c) {
    removeDeadCode(c.program);
    return true;
  });
  // The last first, so that what it used can follow.
  size_t count = 0;
  walk(testCase.program.body, [&](const Node &) { ++count; });
  while (count-- > 0)
    edits.emplace_back(
        [=](Case &c) { return eraseNode(c.program.body, &nodeAt(c, count)); });
  for (size_t i = 0; i < testCase.program.variables.size(); ++i)
    edits.emplace_back([=](Case &c) {
      eraseAt(c.program.variables, i);
      return true;
    });
  const Graph &body = testCase.program.body;
  for (size_t i = 0; i < body.results.size() && body.results.size() > 1; ++i)
    edits.emplace_back([=](Case &c) {
      eraseAt(c.program.body.results, i);
      return true;
    });
  for (auto [position, node] : llvm::enumerate(body.nodes)) {
    for (size_t r = 0; r < node.regions.size(); ++r)
      edits.emplace_back([=, position = position](Case &c) {
        return inlineRegion(c, position, r);
      });
    // Return what an operator takes instead of what it gives.
    for (ValueId operand : node.operands)
      if (llvm::any_of(node.results,
                       [&](ValueId id) {
                         return llvm::is_contained(body.results, id);
                       }) &&
          testCase.program.types[operand].element != Element::Index)
        edits.emplace_back([=](Case &c) {
          c.program.body.results = {operand};
          return true;
        });
  }
  forEachNode(testCase, [&](size_t position, const Node &node) {
    if (!node.regions.empty()) {
      addRegionEdits(position, node, edits);
      return;
    }
    for (size_t i = 0; i < node.operands.size(); ++i) {
      if (infoOf(node.op).variadic && node.operands.size() > 1)
        edits.emplace_back([=](Case &c) {
          eraseAt(nodeAt(c, position).operands, i);
          return followShapes(c);
        });
      // Skip the operator.
      const std::vector<Type> &types = testCase.program.types;
      if (node.results.size() == 1 &&
          operandInfo(node.op, i).role == Role::Data &&
          types[node.operands[i]].element == types[node.results[0]].element)
        edits.emplace_back(
            [from = node.results[0], to = node.operands[i]](Case &c) {
              replaceUses(c.program.body, from, to);
              return followShapes(c);
            });
    }
  });
  return edits;
}

Edits formEdits(const Case &testCase) {
  Edits edits;
  if (llvm::any_of(testCase.program.types,
                   [](const Type &type) { return !type.encoding.empty(); }))
    edits.emplace_back([](Case &each) {
      for (Type &type : each.program.types)
        type.encoding.clear();
      return true;
    });
  KnownValues values = knownValues(testCase);
  forEachNode(testCase, [&](size_t position, const Node &node) {
    addOperandEdits(testCase, position, node, values, edits);
  });
  return edits;
}

} // namespace tosafuzz
