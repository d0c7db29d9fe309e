#include "fuzzers/search/Explorer.h"

#include "corpus/CaseReader.h"
#include "fuzzers/search/SizeMix.h"
#include "generators/Policy.h"
#include "generators/mutate/Mutation.h"
#include "generators/pipelines/Pipelines.h"
#include "generators/values/ValueSweep.h"
#include "tosa/eval/FloatSet.h"
#include "tosa/eval/Work.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

namespace tosafuzz {

/// Cases bred from the corpus per fresh one, when both yield the same. It
/// follows their yields between the two bounds.
static constexpr double kBredPerFresh = 0.25;
static constexpr double kLeastBred = 0.05;
static constexpr double kMostBred = 1;
/// The number of cases that a yield is averaged over.
static constexpr double kYieldWindow = 300;
/// The chance that an entry which itself fails is bred. Most of its children
/// would only fail in the same way.
static constexpr double kFailingParentChance = 0.05;
/// Most of the corpus was kept early, for blocks that any case reaches. What is
/// found late is rare, and its neighbours are rarer still, so the latest finds
/// get this share of an oracle's turns.
static constexpr double kFrontierShare = 0.2;
static constexpr size_t kFrontierSize = 24;
/// By then its neighbourhood is used up.
static constexpr double kChildrenPerFind = 200;
/// Evaluating this much takes as long as one unit of an oracle's cost.
static constexpr double kWorkPerCost = 1e4;
/// The share of its turns that favour an operator which a user's passes have a
/// pattern for.
static constexpr double kTargetedShare = 0.5;
/// The share of an oracle's turns that go to its sweep, seeds and promotions.
static constexpr double kWaitingShare = 0.6;
/// The share of its turns that stay near a user's programs.
static constexpr double kStartShare = 0.8;
/// A batch is of one oracle, and triage and steering wait for its end.
static constexpr double kBatchSeconds = 1.5;
static constexpr size_t kMaxPromotions = 200;
static constexpr uint64_t kStretchCases = 150;
static constexpr double kSwarmShare = 0.7;
static constexpr double kTargetedAloneShare = 0.7;
/// Evaluating this much takes about as long as one compilation.
static constexpr double kWorkOfMoreInputs = 3e5;
static constexpr double kMaxMoreInputs = 5;

llvm::StringRef nameOf(Origin origin) {
  static constexpr llvm::StringLiteral kNames[] = {
      "seed",      "sweep",  "fresh",      "mutation", "crossover",
      "promotion", "replay", "full-sweep", "constants"};
  return kNames[static_cast<size_t>(origin)];
}

Explorer::Explorer(const SearchOptions &options, uint64_t seed)
    : scheduler(options.oracles), options(options), random(seed),
      generator(options.generator), lanes(allOracles().size()) {
  generator.keepChance = [this](Oracle oracle, uint64_t traits) {
    return steering.keepChance(oracle, traits);
  };
  generator.passWeight = std::bind_front(&PassRecords::weightOf, &passRecords);
}

void Explorer::planOpening(size_t part, size_t parts, bool sweep) {
  size_t length = sweep ? sweepLength(options.generator) : 0;
  std::vector<size_t> narrow;
  if (sweep)
    narrow = narrowRows(options.generator);
  for (Oracle oracle : options.oracles) {
    Lane &lane = laneOf(oracle);
    // The rows are the lowering's business, and not the optimiser's.
    if (oracle == Oracle::Optimizer && !generator.passes)
      continue;
    for (size_t index = part; index < length; index += parts)
      lane.sweep.push_back(index);
    random.shuffle(lane.sweep);
    // The specification's rows are first in the list, and so must be last here.
    for (size_t index : llvm::reverse(narrow))
      if (index % parts == part)
        lane.fullSweep.push_back(index);
  }
  for (size_t index = part; index < options.starts.size(); index += parts) {
    for (Oracle oracle : options.oracles) {
      Case start = options.starts[index];
      start.oracle = oracle;
      start.userPasses = start.anyLevel = generator.passes.has_value();
      for (Passes &passes : generator.passes
                                ? std::vector(1, *generator.passes)
                                : standardPipelines(oracle, start.program,
                                                    *generator.available)) {
        start.passes = std::move(passes);
        addSeed(start);
      }
    }
  }
}

void Explorer::addSeed(Case seed) {
  if (!seed.userPasses && !generator.available->hasAll(seed.passes))
    return;
  Lane &lane = laneOf(seed.oracle);
  lane.queue.push_back({std::move(seed), Origin::Seed});
}

void Explorer::searchAround(const Case &reduced) {
  constexpr int kVariants = 64;
  if (!options.feedback || options.isBlackBox ||
      !llvm::is_contained(options.oracles, reduced.oracle) ||
      reduced.inputs.empty())
    return;
  for (int i = 0; i < kVariants; ++i) {
    Case variant = reduced;
    variant.target = generator.target;
    if (i < std::ssize(FloatSet::kSpecialValues))
      for (Tensor &input : variant.inputs)
        input = isFloat(input.element())
                    ? Tensor::ofFloats(input.element(), input.shape(),
                                       FloatSet::kSpecialValues[i])
                    : input;
    else if (i % 4 == 0)
      variant = mutateCase(variant, options.generator, random);
    else
      variant.inputs = varyInputs(variant, random);
    laneOf(reduced.oracle)
        .queue.push_back({std::move(variant), Origin::Mutation});
  }
}

void Explorer::advanceSwarm() {
  if (leftInStretch-- != 0)
    return;
  leftInStretch = kStretchCases;
  generator.swarm = random.chance(kSwarmShare) ? random.next() : 0;
}

static std::optional<Case> parseEntry(llvm::StringRef bytes) {
  return llvm::expectedToOptional(parseCase(bytes));
}

/// What a case's children will cost, where a usual one costs 1. A few small
/// programs, such as an FFT's, take a hundred times that to evaluate.
double Explorer::relativeCost(const Case &testCase) const {
  if (options.isBlackBox || !options.sizes.empty())
    return 1;
  return std::max(1.0, workOf(testCase.program) /
                           (kWorkPerCost * infoOf(testCase.oracle).cost));
}

std::optional<Candidate> Explorer::breed(const Parents &parents) {
  // libFuzzer may keep entries for counters of its own, which are not listed.
  auto entry = entries.find(llvm::xxh3_64bits(parents.first));
  std::optional<Case> parent;
  if (entry == entries.end()) {
    parent = parseEntry(parents.first);
    if (!parent)
      return std::nullopt;
  }
  auto [oracle, chance] = parent ? Entry{parent->oracle} : entry->second;
  Lane &lane = laneOf(oracle);
  if (lane.breedingCredit < 1 || !scheduler.isDue(oracle) ||
      !random.chance(chance))
    return std::nullopt;
  if (!parent)
    parent = parseEntry(parents.first);
  if (!parent)
    return std::nullopt;
  lane.breedingCredit -= 1;

  if (!parents.second.empty() && random.chance(0.4))
    if (std::optional<Case> partner = parseEntry(parents.second))
      return Candidate{crossCases(*parent, *partner, generator, random),
                       Origin::Crossover};
  return Candidate{mutateCase(*parent, generator, random), Origin::Mutation};
}

std::optional<Candidate> Explorer::takeWaiting(Oracle oracle) {
  Lane &lane = laneOf(oracle);
  if (!lane.queue.empty() && (lane.sweep.empty() || random.chance(0.3))) {
    Candidate waiting = std::move(lane.queue.front());
    lane.queue.pop_front();
    if (waiting.origin == Origin::Promotion)
      waiting.testCase =
          retargetCase(waiting.testCase, oracle, generator, random);
    return waiting;
  }
  while (!lane.sweep.empty()) {
    size_t index = lane.sweep.back();
    lane.sweep.pop_back();
    GeneratorOptions sized = options.generator;
    if (options.isBlackBox || !options.sizes.empty())
      sized.sizes = drawSizeClass(oracle, options, random);
    if (std::optional<Case> swept = sweepCase(index, oracle, sized, random))
      return Candidate{std::move(*swept), Origin::Sweep, sized.sizes};
  }
  return std::nullopt;
}

Candidate Explorer::varyStart(Oracle oracle) {
  Case varied =
      retargetCase(random.pick(options.starts), oracle, generator, random);
  for (int64_t steps = random.between(1, 3); steps != 0; --steps)
    varied = mutateCase(varied, generator, random);
  return {std::move(varied), Origin::Mutation};
}

Candidate Explorer::varyFrontier(Lane &lane) {
  size_t age = random.below(1 + random.below(lane.frontier.size()));
  auto find = lane.frontier.begin() + age;
  Case varied = mutateCase(find->testCase, generator, random);
  find->children += relativeCost(find->testCase);
  if (find->children >= kChildrenPerFind)
    lane.frontier.erase(find);
  // One change seldom meets the operator that was new.
  for (int64_t steps = random.between(0, 3); steps != 0; --steps)
    varied = mutateCase(varied, generator, random);
  return {std::move(varied), Origin::Mutation};
}

Candidate Explorer::generate(Oracle oracle, std::optional<Op> favored) {
  SizeClass sizes = drawSizeClass(oracle, options, random);
  GeneratorOptions sized = generator;
  sized.sizes = sizes;
  sized.favored = favored;
  if (sizes == SizeClass::Tiny)
    return {generateCase(oracle, sized, random), Origin::Fresh, sizes};
  Lane &lane = laneOf(oracle);
  // A large case is too dear to spend on what a user's passes leave alone.
  if (!lane.targeted.empty() && random.chance(kTargetedAloneShare)) {
    sized.ops = {random.pick(lane.targeted)};
    sized.favored.reset();
    sized.meanOperators = 1;
  } else if (sizes == SizeClass::Values && !lane.fullSweep.empty()) {
    size_t index = lane.fullSweep.back();
    lane.fullSweep.pop_back();
    if (std::optional<Case> swept = sweepCase(index, oracle, sized, random))
      return {std::move(*swept), Origin::FullSweep, sizes};
  }
  Case testCase = generateCase(oracle, sized, random);
  // Not every choice of operators has values to sweep.
  if (sizes == SizeClass::Values &&
      largestTensor(testCase.program) <=
          policy::kResultGrowth * policy::kUsualElements)
    sizes = SizeClass::Tiny;
  return {std::move(testCase), Origin::Fresh, sizes};
}

std::vector<std::vector<Tensor>> Explorer::moreInputsFor(const Case &testCase) {
  std::vector<std::vector<Tensor>> sets(
      std::min(kWorkOfMoreInputs / workOf(testCase.program), kMaxMoreInputs));
  for (std::vector<Tensor> &inputs : sets)
    inputs = varyInputs(testCase, random);
  return sets;
}

Candidate Explorer::proposeFor(Oracle oracle) {
  Lane &lane = laneOf(oracle);

  bool startsWait = !options.starts.empty() && !lane.queue.empty() &&
                    lane.queue.front().origin == Origin::Seed;
  if (options.starts.empty() && !lane.targeted.empty() &&
      random.chance(kTargetedShare))
    return generate(oracle, random.pick(lane.targeted));
  if (startsWait || random.chance(kWaitingShare))
    if (std::optional<Candidate> waiting = takeWaiting(oracle))
      return std::move(*waiting);
  double advantage = (lane.bredYield * kYieldWindow + 1) /
                     (lane.freshYield * kYieldWindow + 1);
  double earned = std::clamp(kBredPerFresh * advantage, kLeastBred, kMostBred);
  lane.breedingCredit = std::min(lane.breedingCredit + earned, 20.0);
  if (!options.starts.empty() && random.chance(kStartShare))
    return varyStart(oracle);
  if (!lane.frontier.empty() && random.chance(kFrontierShare))
    return varyFrontier(lane);
  return generate(oracle);
}

Candidate Explorer::propose(const Parents &parents) {
  advanceSwarm();
  if (options.feedback)
    if (std::optional<Candidate> child = breed(parents))
      return std::move(*child);
  return proposeFor(scheduler.next());
}

/// Gives as many cases as it suits the pipeline of the first, and so on with
/// those that are left.
void Explorer::sharePipelines(std::vector<Case *> cases) {
  while (!cases.empty()) {
    const Case &leader = *cases.front();
    llvm::erase_if(cases, [&](Case *follower) {
      Passes own = follower->passes;
      follower->passes = leader.passes;
      follower->options = leader.options;
      refitPipeline(*follower, generator, random);
      if (follower == &leader || follower->passes == leader.passes)
        return true;
      follower->passes = std::move(own);
      return false;
    });
    // The longest pipeline is the likeliest to suit all the rest.
    if (!cases.empty())
      std::swap(cases.front(), *llvm::max_element(cases, [](Case *a, Case *b) {
                  return a->passes.size() < b->passes.size();
                }));
  }
}

std::vector<Candidate> Explorer::proposeBatch(const Parents &parents,
                                              size_t size, bool mixed) {
  std::vector<Candidate> batch;
  batch.push_back(propose(parents));
  Oracle oracle = batch[0].testCase.oracle;
  size = std::min(size, scheduler.casesIn(kBatchSeconds, oracle));
  while (batch.size() < size) {
    advanceSwarm();
    batch.push_back(proposeFor(oracle));
  }
  if (size == 1 || mixed || !comparesValues(oracle))
    return batch;
  std::vector<Case *> sharing;
  for (Candidate &candidate : batch)
    // A user's program is to meet each of the standard pipelines.
    if (candidate.origin != Origin::Seed || options.starts.empty())
      sharing.push_back(&candidate.testCase);
  sharePipelines(std::move(sharing));
  return batch;
}

void Explorer::promote(const Case &testCase) {
  // A `verifier` case may be illegal, and has no inputs. What is new about an
  // `optimizer` case is its passes, and it wants programs of its own.
  if (testCase.oracle == Oracle::Verifier ||
      testCase.oracle == Oracle::Optimizer)
    return;
  for (Oracle costlier : allOracles()) {
    if (infoOf(costlier).cost <= infoOf(testCase.oracle).cost ||
        !llvm::is_contained(options.oracles, costlier) ||
        costlier == Oracle::Optimizer)
      continue;
    Lane &lane = laneOf(costlier);
    if (lane.queue.size() < kMaxPromotions)
      lane.queue.push_back({testCase, Origin::Promotion});
  }
}

void Explorer::noteTargets(const Case &testCase, const Outcome &outcome) {
  std::vector<Op> seen = outcome.triedOps;
  // An outside compiler shows at most the patterns that matched.
  for (const Rewrite &rewrite : outcome.rewrites)
    if (std::optional<Op> op = parseOp(rewrite.op))
      seen.push_back(*op);
  std::vector<Op> &targeted = laneOf(testCase.oracle).targeted;
  for (Op op : seen)
    if (!isConstant(op) && !llvm::is_contained(targeted, op) &&
        (generator.ops.empty() || llvm::is_contained(generator.ops, op)))
      targeted.push_back(op);
}

bool Explorer::observe(const Candidate &candidate, llvm::StringRef bytes,
                       const Outcome &outcome,
                       llvm::ArrayRef<uint32_t> newBlocks) {
  const Case &testCase = candidate.testCase;
  steering.noteTried(testCase);
  bool optimizes = testCase.oracle == Oracle::Optimizer;
  if (optimizes)
    passRecords.noteTried(testCase);
  if (!options.feedback)
    return false;
  if (optimizes)
    passRecords.noteOutcome(testCase, outcome, !newBlocks.empty());
  Lane &lane = laneOf(testCase.oracle);
  if (generator.passes)
    noteTargets(testCase, outcome);
  if (candidate.origin != Origin::Constants &&
      candidate.origin != Origin::Replay &&
      candidate.sizes() == SizeClass::Tiny)
    if (std::optional<Case> next =
            constants.followUp(testCase, outcome, random))
      lane.queue.push_front({std::move(*next), Origin::Constants});
  // A large case is dear to breed from, and a tiny one will reach its features.
  if (newBlocks.empty() && options.sizes.empty() &&
      candidate.sizes() != SizeClass::Tiny)
    return false;
  Novelty novelty = feedback.observe(testCase, outcome, newBlocks);
  auto average = [&](double &yield) {
    yield += ((novelty ? 1 : 0) - yield) / kYieldWindow;
  };
  if (candidate.origin == Origin::Fresh)
    average(lane.freshYield);
  else if (candidate.origin == Origin::Mutation ||
           candidate.origin == Origin::Crossover)
    average(lane.bredYield);
  if (!novelty)
    return false;
  entries[llvm::xxh3_64bits(bytes)] = {
      testCase.oracle,
      (outcome.failure ? kFailingParentChance : 1) / relativeCost(testCase)};
  if (candidate.origin == Origin::Replay)
    return true;
  if (novelty.blocks != 0 && !outcome.failure &&
      candidate.sizes() == SizeClass::Tiny) {
    lane.frontier.push_front({testCase});
    lane.frontier.resize(std::min(lane.frontier.size(), kFrontierSize));
  }
  scheduler.reward(testCase.oracle, novelty.blocks != 0 ? 1 : 0.25);
  if (outcome.verdict == Verdict::Pass &&
      candidate.origin != Origin::Promotion &&
      (novelty.blocks != 0 || random.chance(0.25)))
    promote(testCase);
  return true;
}

} // namespace tosafuzz
