// The smallest legal program of each operator and row, in a form whose sizes
// can be stretched without any tensor of that size existing.

#pragma once

#include "generators/Generator.h"
#include "tosa/spec/Operators.h"

namespace tosafuzz {

/// One operator before it becomes a program. For a shape operand, `operands`
/// holds its values.
struct Draft {
  Op op;
  const Row *row;
  std::vector<Shape> operands;
  Shape result;
  Attributes attrs;

  Family family() const { return infoOf(op).family; }
  void setEntry(Attr key, size_t index, int64_t value) {
    // An adaptive pool ends with its kernel, its stride and its pad.
    if (isNew(op)) {
      operands.end()[key == Attr::Kernel   ? -3
                     : key == Attr::Stride ? -2
                                           : -1][index] = value;
      return;
    }
    Shape values(attrs.ints(key));
    values[index] = value;
    attrs.set(key, values);
  }
};

/// The rank of the first operand, where the operator fixes it.
std::optional<size_t> fixedRank(Op op);

/// The specification's rows that the options allow.
std::vector<const Row *> rowsFor(Op op, const GeneratorOptions &options);

/// The operator on tensors of one element. It is not for control flow.
Draft smallestDraft(Op op, const Row &row, size_t rank);

/// Data operands become arguments, and the others constants.
Program toProgram(const Draft &draft);

ValueId addConstant(Program &program, Graph &graph, const Tensor &values);

} // namespace tosafuzz
