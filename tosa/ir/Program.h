// A TOSA program as plain data, which is cheap to copy and to edit. It need not
// be legal: tosa/spec/Legality.h says whether it is. It does not use MLIR's IR,
// so that a bug in MLIR cannot also be a bug in the code that judges MLIR.

#pragma once

#include "tosa/ir/Attributes.h"
#include "tosa/ir/Op.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace tosafuzz {

/// An index into Program::types. Each value is defined once in a program,
/// before its uses.
using ValueId = uint32_t;
using ValueIds = llvm::SmallVector<ValueId, 5>;

struct Node;

/// The body of the entry function, or a region. A region may use values of the
/// graphs around it, except for the region of a call.
struct Graph {
  ValueIds arguments;
  std::vector<Node> nodes;
  ValueIds results;

  bool operator==(const Graph &) const;
};

/// One operator. Operands and regions are in the dialect's order.
struct Node {
  Op op = Op::Identity;
  ValueIds operands;
  ValueIds results;
  Attributes attrs;
  std::vector<Graph> regions;
  /// The line of the file that it was read from, or 0. Equality ignores it.
  uint32_t line = 0;

  bool operator==(const Node &) const;
};

struct Variable {
  std::string name;
  Type type;
  std::optional<Tensor> initial;

  bool operator==(const Variable &) const = default;
};

struct Program {
  /// The declared type of each value.
  std::vector<Type> types;
  std::vector<Variable> variables;
  Graph body;

  ValueId addValue(Type type);
  bool operator==(const Program &) const = default;
};

/// Visits the nodes in order, each before the nodes of its regions.
void walk(const Graph &graph, llvm::function_ref<void(const Node &)> visit);
void walk(Graph &graph, llvm::function_ref<void(Node &)> visit);

/// The node that defines each value, or null for an argument.
std::vector<const Node *> definitions(const Program &program);

/// A `const`, or a `const_shape` for index values, that defines a new value.
Node makeConstant(Program &program, const Tensor &values);

/// The number of operators besides constants.
size_t operatorCount(const Program &program);

void replaceUses(Graph &graph, ValueId from, ValueId to);

/// Removes the nodes and variables that no result depends on, then renumbers.
void removeDeadCode(Program &program);

/// Numbers the values in order of definition and drops unused types, so that
/// programs that differ only in numbering become equal.
void renumber(Program &program);

/// Whether every value is defined once and used only where it is in scope.
/// All other code takes this for granted, so whatever reads a program from a
/// file must call this.
llvm::Error checkStructure(const Program &program);

} // namespace tosafuzz
