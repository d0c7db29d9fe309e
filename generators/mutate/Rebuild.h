// Copies a case into a Builder node by node. A node that an edit has made
// illegal or unpredictable is grown afresh, so any edit ends in a good program.

#pragma once

#include "generators/grow/Growth.h"

#include "llvm/ADT/StringMap.h"

namespace tosafuzz {

class Replay {
public:
  Replay(Builder &b, const Case &source);

  /// Copies the top-level node at a position, or else regrows it.
  void copy(size_t position);
  void copyRange(size_t begin, size_t end);
  /// Grows an operator in place of the node, on the same input.
  bool regrow(size_t position, Op op);
  /// The copy of the value that the node chiefly works on.
  MaybeValue inputOf(size_t position);

  /// The copy of a top-level value, unless it was lost.
  MaybeValue copyOf(ValueId id) const { return copies[id]; }
  /// From here on, uses of the source's value are uses of `replacement`.
  void redirect(ValueId id, ValueId replacement) { copies[id] = replacement; }
  /// The copies of the source's results.
  ValueIds results();

private:
  bool translate(Node &node);
  bool use(ValueIds &ids);
  void define(ValueIds &ids);

  Builder &b;
  const Case &source;
  std::vector<MaybeValue> copies;
  llvm::StringMap<std::string> variableNames;
};

} // namespace tosafuzz
