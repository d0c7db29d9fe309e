// Steers the generators away from nodes that keep failing, so that a shallow
// bug neither eats the time nor hides the bugs behind it.

#pragma once

#include "corpus/Case.h"

#include <unordered_map>

namespace tosafuzz {

class Steering {
public:
  /// A node is never banned, since it may hide a second bug.
  static constexpr double kLeastChance = 0.02;

  void noteTried(const Case &testCase);
  /// `traits` are the nodeTraits of the node that a failure is blamed on.
  void noteCulprit(Oracle oracle, uint64_t traits);

  /// For GeneratorOptions::keepChance.
  double keepChance(Oracle oracle, uint64_t traits) const;

private:
  struct Record {
    uint64_t tried = 0;
    uint64_t blamed = 0;
  };
  /// Only of nodes that have been blamed.
  std::unordered_map<uint64_t, Record> records;
};

/// The first node with the given nodeTraits, or null.
const Node *findNode(const Program &program, uint64_t traits);

} // namespace tosafuzz
