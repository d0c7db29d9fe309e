#include "generators/faults/FaultSite.h"

#include "tosa/spec/Legality.h"
#include "tosa/spec/TrueShapes.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <cmath>

namespace tosafuzz {

Tensor refill(const Tensor &values, const Type &type) {
  int64_t count = elementCount(type.shape);
  // A huge tensor is a splat too.
  if (values.words().size() <= 1 || count > 1 << 16)
    count = std::min<int64_t>(count, 1);
  std::vector<double> floats(count);
  std::vector<int64_t> ints(count);
  for (int64_t i = 0; i < count && values.size() > 0; ++i) {
    int64_t from = i % values.size();
    if (!isFloat(values.element())) {
      ints[i] = values.intAt(from);
      floats[i] = static_cast<double>(ints[i]);
      continue;
    }
    floats[i] = values.floatAt(from);
    if (std::abs(floats[i]) < 0x1p62)
      ints[i] = static_cast<int64_t>(floats[i]);
  }
  if (isFloat(type.element))
    return Tensor::ofFloats(type.element, type.shape, floats);
  for (int64_t &value : ints)
    value = std::clamp(value, minOf(type.element), maxOf(type.element));
  return Tensor::ofInts(type.element, type.shape, std::move(ints));
}

namespace {

/// Copies a node into an empty program, with what it needs from around it.
struct Isolator {
  const Program &source;
  std::vector<const Node *> defined = definitions(source);
  std::vector<bool> inScope = std::vector<bool>(source.types.size());
  Program alone{source.types};

  void define(const ValueIds &ids) {
    for (ValueId id : ids)
      inScope[id] = true;
  }

  void use(const ValueIds &ids) {
    for (ValueId id : ids) {
      if (inScope[id])
        continue;
      inScope[id] = true;
      // A shape cannot be an argument, so whatever computes it comes along.
      const Node *node = defined[id];
      if (node &&
          (isConstant(node->op) || source.types[id].element == Element::Index))
        copy(*node);
      else
        alone.body.arguments.push_back(id);
    }
  }

  void visit(const Node &node) {
    use(node.operands);
    for (const Graph &region : node.regions) {
      define(region.arguments);
      for (const Node &inner : region.nodes)
        visit(inner);
      use(region.results);
    }
    define(node.results);
    for (const Variable &variable : source.variables)
      if (variable.name == node.attrs.text(Attr::Name) &&
          !llvm::is_contained(alone.variables, variable))
        alone.variables.push_back(variable);
  }

  void copy(const Node &node) {
    visit(node);
    alone.body.nodes.push_back(node);
  }
};

} // namespace

Program isolateNode(const Program &program, const Node &node) {
  Isolator isolator{program};
  isolator.copy(node);
  for (ValueId id : node.results)
    if (program.types[id].element != Element::Index)
      isolator.alone.body.results.push_back(id);
  renumber(isolator.alone);
  return std::move(isolator.alone);
}

Type FaultSite::operandType(size_t index) const {
  return program.types[node().operands[index]];
}

Type FaultSite::resultType(size_t index) const {
  return program.types[node().results[index]];
}

std::optional<Tensor> FaultSite::constantOperand(size_t index) const {
  const Node *definition = definitions(program)[node().operands[index]];
  if (definition && isConstant(definition->op))
    if (const Tensor *values = definition->attrs.tensor(Attr::Values))
      return *values;
  return std::nullopt;
}

ValueId FaultSite::addConstant(const Tensor &values) {
  Node constant = makeConstant(program, values);
  ValueId id = constant.results.front();
  graph.nodes.insert(graph.nodes.begin() + position++, std::move(constant));
  return id;
}

ValueId FaultSite::addValue(const Type &type) {
  // A region of the specification sees no arguments of the function.
  bool canBeArgument =
      &graph == &program.body && type.element != Element::Index;
  if (!canBeArgument && type.isStatic())
    return addConstant(zerosOf(type));
  return program.body.arguments.emplace_back(program.addValue(type));
}

void FaultSite::setOperandType(size_t index, const Type &type) {
  std::optional<Tensor> values = constantOperand(index);
  bool staysConstant =
      values && type.isStatic() &&
      (type.element == Element::Index || elementCount(type.shape) > 0);
  ValueId id =
      staysConstant ? addConstant(refill(*values, type)) : addValue(type);
  program.types[id] = type;
  node().operands[index] = id;
}

void FaultSite::setOperandValues(size_t index, const Tensor &values) {
  ValueId id = addConstant(values);
  node().operands[index] = id;
}

void FaultSite::makeOperandVariable(size_t index) {
  node().operands[index] =
      program.body.arguments.emplace_back(program.addValue(operandType(index)));
}

void FaultSite::detachResult(size_t index) {
  ValueId result = node().results[index];
  bool isTop = &graph == &program.body;
  if (isTop)
    llvm::erase(graph.results, result);
  bool used = llvm::is_contained(graph.results, result);
  walk(graph, [&](const Node &user) {
    used |= llvm::is_contained(user.operands, result);
    for (const Graph &region : user.regions)
      used |= llvm::is_contained(region.results, result);
  });
  if (!used)
    return;
  // The users of a constant may depend on its values.
  const Tensor *values =
      isConstant(node().op) ? node().attrs.tensor(Attr::Values) : nullptr;
  replaceUses(graph, result,
              values ? addConstant(Tensor(*values))
                     : addValue(resultType(index)));
}

void FaultSite::setResultType(size_t index, const Type &type) {
  if (type == resultType(index))
    return;
  detachResult(index);
  ValueId result = node().results[index];
  program.types[result] = type;
  if (&graph == &program.body && type.element != Element::Index)
    graph.results.push_back(result);
}

void FaultSite::addResult(const Type &type) {
  node().results.push_back(program.addValue(type));
}

void FaultSite::dropLastResult() {
  detachResult(node().results.size() - 1);
  node().results.pop_back();
}

void FaultSite::refitResults() {
  Program alone = isolateNode(program, node());
  std::vector<Shape> arguments;
  for (ValueId id : alone.body.arguments) {
    if (!alone.types[id].isStatic())
      return;
    arguments.push_back(alone.types[id].shape);
  }
  std::optional<std::vector<Shape>> shapes =
      llvm::expectedToOptional(trueShapes(alone, arguments));
  if (!shapes)
    return;
  for (auto [index, id] : llvm::enumerate(alone.body.nodes.back().results)) {
    Type type = resultType(index);
    type.shape = (*shapes)[id];
    if (type.ranked &&
        llvm::all_of(type.shape, [](int64_t size) { return size >= 0; }))
      setResultType(index, type);
  }
}

} // namespace tosafuzz
