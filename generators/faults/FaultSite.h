// One node of a program, with edits that change it and leave every other node
// as legal as it was. That is what keeps a fault single.

#pragma once

#include "support/Random.h"
#include "tosa/ir/Program.h"

namespace tosafuzz {

/// A program of one node alone: its constant operands stay constants, and the
/// others become arguments. The node is the last of the body.
Program isolateNode(const Program &program, const Node &node);

class FaultSite {
public:
  /// `graph` belongs to `program`, and is not inside a call.
  FaultSite(Program &program, Graph &graph, size_t position)
      : program(program), graph(graph), position(position) {}

  /// Every edit invalidates this reference.
  Node &node() const { return graph.nodes[position]; }
  Type operandType(size_t index) const;
  Type resultType(size_t index) const;
  /// The values of an operand that is a constant.
  std::optional<Tensor> constantOperand(size_t index) const;

  /// Gives the node an operand of its own with the given type. A constant stays
  /// one, with as many of its values as fit.
  void setOperandType(size_t index, const Type &type);
  void setOperandValues(size_t index, const Tensor &values);
  /// Makes an operand an argument of the function.
  void makeOperandVariable(size_t index);
  /// The result's users get a stand-in of the old type.
  void setResultType(size_t index, const Type &type);
  void addResult(const Type &type);
  void dropLastResult();

  /// Declares the result shapes that the operands and attributes now give, if
  /// they give any.
  void refitResults();

  /// A new value that is in scope at the node.
  ValueId addValue(const Type &type);

  Program &program;

private:
  ValueId addConstant(const Tensor &values);
  void detachResult(size_t index);

  Graph &graph;
  size_t position;
};

/// Changes a type, an attribute, a constant operand, a count or a region's
/// signature. False if nothing could be changed.
bool changeOneThing(FaultSite &site, Random &random);

/// `values` converted to a static type, repeated or cut to fill it.
Tensor refill(const Tensor &values, const Type &type);

/// A splat of zeros, which costs one word whatever its size.
inline Tensor zerosOf(const Type &type) { return refill(Tensor(), type); }

} // namespace tosafuzz
