// Cuts a case down to some of its operators, feeding them the values that they
// had in the whole program.

#pragma once

#include "corpus/Case.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tosafuzz {

class Compiler;

/// Gives a case that is never run, and may have no inputs, zeros of the right
/// shapes, so that it can be edited like any other.
void addPlaceholderInputs(Case &testCase);

/// The value of everything in one plain run, by ValueId; nothing where it never
/// ran. For a `verifier` case they are placeholders.
using KnownValues = std::vector<std::optional<Tensor>>;
KnownValues knownValues(const Case &testCase);

/// The positions of the body's nodes besides constants.
std::vector<size_t> operatorPositions(const Program &program);

/// The case with only the operators at the given positions, which are sorted.
/// What they took from the others becomes an argument, and what they gave to
/// the others a result. Nothing if a value that is needed is not known.
std::optional<Case> subgraphOf(const Case &testCase, const KnownValues &values,
                               llvm::ArrayRef<size_t> kept);

/// The subgraph of all the other operators; nothing if there are none.
std::optional<Case> withoutOperators(const Case &testCase,
                                     llvm::ArrayRef<size_t> removed);

ValueId addArgument(Case &testCase, const Type &type, const Tensor &value);

/// Removes the body's dead nodes and unused arguments, and renumbers.
void tidy(Case &testCase);

/// Searches for the fewest operators that still fail. `fails` is asked about
/// subgraphs, and its last yes is the answer, whose positions are returned.
/// Only halving, without `thorough`, costs about twice the whole case.
/// A `compiler` that takes batches is told beforehand what `fails` may ask.
std::vector<size_t> searchSubgraphs(const Case &testCase, bool thorough,
                                    llvm::function_ref<bool(Case)> fails,
                                    Compiler *compiler = nullptr);

} // namespace tosafuzz
