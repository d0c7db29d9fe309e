// Cuts a program that is too large to check whole into parts that are not.

#pragma once

#include "corpus/Case.h"

namespace tosafuzz {

/// Whether checking the case whole should fit into so much CPU time and memory.
/// Only the shapes of its inputs count.
bool fitsBudget(const Case &testCase, double seconds, uint64_t memoryBytes);

struct Part {
  /// Its inputs are zeros that stand for their shapes.
  Case testCase;
  /// How many of the whole program's operators it stands for. The layers of a
  /// model repeat, and equal parts are listed once.
  size_t operators = 0;
  /// Its sizes are smaller than the whole program's.
  bool shrunk = false;
};

/// Runs of connected operators, those that stand for the most first. An
/// operator that cannot be made small enough is in none.
std::vector<Part> cutIntoParts(const Case &whole);

} // namespace tosafuzz
