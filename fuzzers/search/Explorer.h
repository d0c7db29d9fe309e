// The search itself: which case to try next, and what to learn from how it
// went. A campaign's workers and `tosa-fuzzer` share it.

#pragma once

#include "fuzzers/search/CompiledConstants.h"
#include "fuzzers/search/Feedback.h"
#include "fuzzers/search/LibFuzzer.h"
#include "fuzzers/search/PassRecords.h"
#include "fuzzers/search/Scheduler.h"
#include "fuzzers/search/SearchOptions.h"
#include "fuzzers/search/Steering.h"
#include "generators/Generator.h"

#include <deque>

namespace tosafuzz {

enum class Origin : uint8_t {
  /// A shipped seed, or a user's `--start-from` program as it stands.
  Seed,
  Sweep,
  Fresh,
  Mutation,
  Crossover,
  /// It reached new code under a cheaper oracle.
  Promotion,
  /// A corpus entry of an earlier run or of another worker.
  Replay,
  /// A row of at most 16 bits of input, on every input.
  FullSweep,
  /// An earlier case, on inputs near the constants of its compiled code.
  Constants,
};

llvm::StringRef nameOf(Origin origin);

struct Candidate {
  Case testCase;
  Origin origin = Origin::Fresh;
  /// The class that it was drawn in, if it was.
  std::optional<SizeClass> drawnAs;

  SizeClass sizes() const {
    return drawnAs.value_or(sizeClassOf(testCase.program));
  }
};

class Explorer {
public:
  Explorer(const SearchOptions &options, uint64_t seed);
  Explorer(const Explorer &) = delete;

  void reseed(uint64_t seed) { random = Random(seed); }
  /// Opens with part `part` of `parts` of the sweep, and of the starts.
  void planOpening(size_t part, size_t parts, bool sweep);
  void addSeed(Case seed);
  /// Code that gives one wrong value often gives another. This queues variants
  /// of a new miscompile's reduced case, in which nothing else can hide that.
  void searchAround(const Case &reduced);

  Candidate propose(const Parents &parents);
  /// Cases for one oracle. Unless `mixed`, they have few pipelines between
  /// them, for a compiler that is started once for each pipeline.
  std::vector<Candidate> proposeBatch(const Parents &parents, size_t size,
                                      bool mixed = false);

  /// Returns whether the case belongs in the corpus. `bytes` is its stored
  /// form.
  bool observe(const Candidate &candidate, llvm::StringRef bytes,
               const Outcome &outcome, llvm::ArrayRef<uint32_t> newBlocks);

  /// Further inputs for a case whose compilation is dear, as many as are cheap.
  std::vector<std::vector<Tensor>> moreInputsFor(const Case &testCase);

  Scheduler scheduler;
  Steering steering;
  PassRecords passRecords;

private:
  struct Find {
    Case testCase;
    /// Each counts by its parent's relative cost.
    double children = 0;
  };
  /// What waits for an oracle's turn.
  struct Lane {
    std::vector<size_t> sweep;
    std::vector<size_t> fullSweep;
    /// The operators that a user's passes have been seen to have patterns for.
    std::vector<Op> targeted;
    std::deque<Candidate> queue;
    /// How many cases may be bred before more must be generated.
    double breedingCredit = 0;
    /// The share of recent fresh and bred cases that were kept.
    double freshYield = 0;
    double bredYield = 0;
    /// The latest cases that reached new blocks, the newest first.
    std::deque<Find> frontier;
  };
  struct Entry {
    Oracle oracle;
    /// The chance that it is bred when libFuzzer picks it.
    double chance = 1;
  };

  Lane &laneOf(Oracle oracle) { return lanes[static_cast<size_t>(oracle)]; }
  double relativeCost(const Case &testCase) const;
  std::optional<Candidate> breed(const Parents &parents);
  std::optional<Candidate> takeWaiting(Oracle oracle);
  Candidate varyStart(Oracle oracle);
  Candidate varyFrontier(Lane &lane);
  Candidate generate(Oracle oracle, std::optional<Op> favored = std::nullopt);
  Candidate proposeFor(Oracle oracle);
  void noteTargets(const Case &testCase, const Outcome &outcome);
  void sharePipelines(std::vector<Case *> cases);
  void promote(const Case &testCase);
  void advanceSwarm();

  const SearchOptions &options;
  Random random;
  /// The options' own, with steering and the current swarm.
  GeneratorOptions generator;
  uint64_t leftInStretch = 0;
  Feedback feedback;
  CompiledConstants constants;
  std::vector<Lane> lanes;
  /// By the hash of the stored form, so that a parent is parsed only if used.
  std::unordered_map<uint64_t, Entry> entries;
};

} // namespace tosafuzz
