#include "tosa/ir/Program.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

namespace tosafuzz {

bool Graph::operator==(const Graph &) const = default;

bool Node::operator==(const Node &other) const {
  return op == other.op && operands == other.operands &&
         results == other.results && attrs == other.attrs &&
         regions == other.regions;
}

ValueId Program::addValue(Type type) {
  types.push_back(std::move(type));
  return types.size() - 1;
}

void walk(const Graph &graph, llvm::function_ref<void(const Node &)> visit) {
  for (const Node &node : graph.nodes) {
    visit(node);
    for (const Graph &region : node.regions)
      walk(region, visit);
  }
}

void walk(Graph &graph, llvm::function_ref<void(Node &)> visit) {
  walk(std::as_const(graph),
       [&](const Node &node) { visit(const_cast<Node &>(node)); });
}

std::vector<const Node *> definitions(const Program &program) {
  std::vector<const Node *> nodes(program.types.size());
  walk(program.body, [&](const Node &node) {
    for (ValueId result : node.results)
      nodes[result] = &node;
  });
  return nodes;
}

Node makeConstant(Program &program, const Tensor &values) {
  Node node{values.element() == Element::Index ? Op::ConstShape : Op::Const};
  node.results = {program.addValue(values.type())};
  node.attrs.set(Attr::Values, values);
  return node;
}

size_t operatorCount(const Program &program) {
  size_t count = 0;
  walk(program.body,
       [&](const Node &node) { count += isConstant(node.op) ? 0 : 1; });
  return count;
}

void replaceUses(Graph &graph, ValueId from, ValueId to) {
  for (Node &node : graph.nodes) {
    llvm::replace(node.operands, from, to);
    for (Graph &region : node.regions)
      replaceUses(region, from, to);
  }
  llvm::replace(graph.results, from, to);
}

/// An assertion has an effect too.
static bool writesAny(const Node &node, const llvm::StringSet<> &variables) {
  if (node.op == Op::AssertEqualShape)
    return true;
  if (node.op == Op::VariableWrite)
    return variables.contains(node.attrs.text(Attr::Name));
  return llvm::any_of(node.regions, [&](const Graph &region) {
    return llvm::any_of(region.nodes, [&](const Node &inner) {
      return writesAny(inner, variables);
    });
  });
}

static void sweep(Graph &graph, llvm::BitVector &live,
                  const llvm::StringSet<> &readVariables) {
  for (ValueId result : graph.results)
    live.set(result);
  std::vector<Node> kept;
  kept.reserve(graph.nodes.size());
  for (Node &node : llvm::reverse(graph.nodes)) {
    if (llvm::none_of(node.results,
                      [&](ValueId id) { return live.test(id); }) &&
        !writesAny(node, readVariables))
      continue;
    for (ValueId operand : node.operands)
      live.set(operand);
    for (Graph &region : node.regions)
      sweep(region, live, readVariables);
    kept.push_back(std::move(node));
  }
  std::reverse(kept.begin(), kept.end());
  graph.nodes = std::move(kept);
}

static llvm::StringSet<> readVariables(const Program &program) {
  llvm::StringSet<> names;
  walk(program.body, [&](const Node &node) {
    if (node.op == Op::VariableRead)
      names.insert(node.attrs.text(Attr::Name));
  });
  return names;
}

void removeDeadCode(Program &program) {
  // Removing the last read of a variable makes its writes dead too.
  llvm::StringSet<> read = readVariables(program);
  size_t readBefore = 0;
  do {
    readBefore = read.size();
    llvm::BitVector live(program.types.size());
    sweep(program.body, live, read);
    read = readVariables(program);
  } while (read.size() != readBefore);
  llvm::erase_if(program.variables, [&](const Variable &variable) {
    return !read.contains(variable.name);
  });
  renumber(program);
}

void renumber(Program &program) {
  std::vector<Type> types;
  types.reserve(program.types.size());
  std::vector<ValueId> newIds(program.types.size());
  auto define = [&](ValueIds &ids) {
    for (ValueId &id : ids) {
      types.push_back(std::move(program.types[id]));
      id = newIds[id] = types.size() - 1;
    }
  };
  auto use = [&](ValueIds &ids) {
    for (ValueId &id : ids)
      id = newIds[id];
  };
  auto visit = [&](auto &self, Graph &graph) -> void {
    define(graph.arguments);
    for (Node &node : graph.nodes) {
      use(node.operands);
      for (Graph &region : node.regions)
        self(self, region);
      define(node.results);
    }
    use(graph.results);
  };
  visit(visit, program.body);
  program.types = std::move(types);
}

static llvm::Error checkScopes(const Graph &graph, llvm::BitVector &defined,
                               llvm::BitVector visible) {
  auto define = [&](const ValueIds &ids) -> llvm::Error {
    for (ValueId id : ids) {
      if (id >= defined.size() || defined.test(id))
        return llvm::createStringError(
            "value %u has no type or is defined twice", id);
      defined.set(id);
      visible.set(id);
    }
    return llvm::Error::success();
  };
  auto use = [&](const ValueIds &ids) -> llvm::Error {
    for (ValueId id : ids)
      if (id >= visible.size() || !visible.test(id))
        return llvm::createStringError("value %u is used but not defined", id);
    return llvm::Error::success();
  };
  if (llvm::Error error = define(graph.arguments))
    return error;
  for (const Node &node : graph.nodes) {
    if (llvm::Error error = use(node.operands))
      return error;
    for (const Graph &region : node.regions)
      if (llvm::Error error = checkScopes(
              region, defined,
              node.op == Op::Call ? llvm::BitVector(visible.size()) : visible))
        return error;
    if (llvm::Error error = define(node.results))
      return error;
  }
  return use(graph.results);
}

llvm::Error checkStructure(const Program &program) {
  llvm::BitVector defined(program.types.size());
  return checkScopes(program.body, defined, defined);
}

} // namespace tosafuzz
