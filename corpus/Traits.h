// What a compiler can see of a node, leaving out its sizes and values. A
// campaign counts failures by it, to generate less of what keeps failing.

#pragma once

#include "tosa/ir/Program.h"

namespace tosafuzz {

enum class OperandForm : uint8_t {
  /// An argument of the function or of a region.
  Argument,
  /// The result of an operator.
  Computed,
  Splat,
  Dense,
  Resource,
};

llvm::StringRef nameOf(OperandForm form);

/// `definition` is the node that defines the operand, or null for an argument.
OperandForm formOf(const Node *definition);

inline bool isConstant(OperandForm form) {
  return form != OperandForm::Argument && form != OperandForm::Computed;
}

/// A hash, the same in every process, of the operator, its element types,
/// flags and keywords, whether its parameters are constant, whether none, some
/// or all of its data are, and whether its types hide sizes or ranks.
/// `definitionOf` gives null for an argument.
uint64_t nodeTraits(const Program &program, const Node &node,
                    llvm::function_ref<const Node *(ValueId)> definitionOf);

/// Visits every node but the constants, with its nodeTraits.
void forEachOperator(
    const Program &program,
    llvm::function_ref<void(const Node &, uint64_t traits)> visit);

} // namespace tosafuzz
