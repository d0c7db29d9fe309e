// Cases from randomness. Each is legal and predictable by construction, because
// the generator evaluates as it grows; only `verifier` cases may be illegal.
// The same Random state and options give the same Case.

#pragma once

#include "corpus/Case.h"
#include "generators/Sizes.h"
#include "passes/PassSet.h"
#include "support/Random.h"

#include <functional>
#include <memory>

namespace tosafuzz {

struct Restrictions;

struct GeneratorOptions {
  /// The operators and element types to draw from; empty means all.
  std::vector<Op> ops;
  std::vector<Element> types;
  /// If set, a good part of a program's operators are this one.
  std::optional<Op> favored;
  Target target;
  /// If set, every program stays inside them.
  std::shared_ptr<const Restrictions> restrictions;
  /// A back end's options. A case has at most one of each group.
  std::vector<std::vector<std::string>> optionGroups;
  /// If set, every case has just these passes, and `userPasses`.
  std::optional<Passes> passes;
  /// The passes to draw from. It must outlive these options.
  const PassSet *available = &PassSet::linked();
  /// The mean number of operators besides constants, or 0 for the usual mix.
  unsigned meanOperators = 0;
  /// It holds for the oracles that compare values.
  SizeClass sizes = SizeClass::Tiny;
  /// Swarm testing: this picks the part of the features that is left out. With
  /// 0 nothing is.
  uint64_t swarm = 0;
  /// If set, the chance to keep a node with the given nodeTraits. A campaign
  /// uses it to steer away from what it keeps hitting.
  std::function<double(Oracle, uint64_t traits)> keepChance;
  /// If set, a factor on the weight of a pass below TOSA, by its name.
  std::function<double(llvm::StringRef pass, unsigned setting)> passWeight;
};

Case generateCase(Oracle oracle, const GeneratorOptions &options,
                  Random &random);

/// The opening sweep: one-operator programs over every row that the options
/// allow. `index` is below sweepLength. Nothing if no program could be made.
size_t sweepLength(const GeneratorOptions &options);
std::optional<Case> sweepCase(size_t index, Oracle oracle,
                              const GeneratorOptions &options, Random &random);

/// The indices of the sweep's rows whose operator is elementwise and takes at
/// most 16 bits. With SizeClass::Values, sweepCase gives them every input.
std::vector<size_t> narrowRows(const GeneratorOptions &options);

/// The same program and inputs, put to another oracle with a pipeline for it.
Case retargetCase(const Case &original, Oracle oracle,
                  const GeneratorOptions &options, Random &random);

} // namespace tosafuzz
