#include "generators/pipelines/OptimizerPipelines.h"

#include "generators/Policy.h"
#include "passes/Options.h"
#include "tosa/eval/Work.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

using namespace stock;
using enum IRLevel;

constexpr double kEnable = 0.6;
constexpr double kRepeat = 0.06;
constexpr double kOption = 0.35;
constexpr double kStopAtTensors = 0.28;
constexpr double kStopAtBuffers = 0.15;
constexpr double kCompileVectors = 0.15;
constexpr size_t kMaxPasses = 20;
/// See PassInfo::slices.
constexpr size_t kMaxSlices = 36;
/// Past this, unrolling everything or making one vector of it takes seconds.
constexpr int64_t kMaxUnrolledElements = 1024;

/// The number of loops that the program's operators become.
std::vector<unsigned> loopCountsOf(const Program &program) {
  std::vector<unsigned> counts{1};
  walk(program.body, [&](const Node &node) {
    if (isConstant(node.op) || node.results.empty())
      return;
    unsigned rank = program.types[node.results[0]].shape.size();
    unsigned summed = 0;
    if (node.op == Op::MatMul)
      summed = 1;
    else if (llvm::is_contained(
                 {Op::AvgPool2D, Op::MaxPool2D, Op::DepthwiseConv2D}, node.op))
      summed = 2;
    else if (node.op == Op::Conv2D || node.op == Op::Conv3D)
      summed = rank - 1;
    counts.insert(counts.end(),
                  {std::max(rank, 1U), std::max(rank + summed, 1U)});
  });
  return counts;
}

class Walk {
public:
  Walk(const Program &program, const GeneratorOptions &options, Random &random)
      : content(loweredContentOf(program)), loopCounts(loopCountsOf(program)),
        slices(loopCounts.size() / 2),
        isLarge(largestTensor(program) > kMaxUnrolledElements),
        options(options), random(random) {}

  /// Whether it may come next, and should find work.
  bool fits(const PassInfo &row) const {
    return (row.atAnyLevel || row.takes == level) &&
           (row.worksOn & content) != 0 && (row.forbids & content) == 0 &&
           level != Llvm && options.available->has(row.name()) &&
           (level != Tensors || row.slices == 1 ||
            slices * row.slices <= kMaxSlices);
  }

  /// Adds a pass as it is, if one of its rows fits.
  bool keep(const Pass &pass) {
    const PassInfo *row = fitting(pass.name());
    if (row)
      append(*row, pass);
    return row != nullptr;
  }

  void add(const PassInfo &row, double chance = kOption) {
    Pass pass = drawOptions(row, chance, random.pick(loopCounts), random);
    bool makesOneBlock = row.name() == "schedule-vectorize" ||
                         llvm::StringRef(pass.text()).contains("unroll");
    if (!isLarge || !makesOneBlock)
      append(row, std::move(pass));
  }

  void addNamed(llvm::StringRef name, double chance = kOption) {
    if (const PassInfo *row = fitting(name))
      add(*row, chance);
  }

  /// Adds the pass, after what enables it with the given chance.
  void addEnabled(const PassInfo &row, double chance,
                  double optionChance = kOption) {
    llvm::SmallVector<llvm::StringRef> names;
    llvm::SplitString(row.enabledBy, names);
    if (!names.empty() && random.chance(chance))
      if (const PassInfo *enabling = fitting(random.pick(names)))
        addEnabled(*enabling, chance, optionChance);
    if (fits(row))
      add(row, optionChance);
  }

  /// Passes that stay at this level.
  void optimize(int count) {
    for (; count > 0 && passes.size() < kMaxPasses; --count) {
      if (!passes.empty() && random.chance(kRepeat) &&
          fitting(passes.back().name()))
        keep(Pass(passes.back()));
      else if (const PassInfo *row = draw(/*descends=*/false))
        addEnabled(*row, kEnable);
    }
  }

  void descend() {
    // Nothing bufferizes these.
    addNamed("schedule-lower-packs");
    if (const PassInfo *row = draw(/*descends=*/true))
      add(*row);
  }

  /// The rest of the way from wherever the passes have got to.
  Passes finish() {
    if (level == Tensors) {
      optimize(random.pick({0, 0, 1, 1, 2, 2, 3, 5}));
      if (!passes.empty() && random.chance(kStopAtTensors))
        return passes;
      descend();
    }
    if (level == Buffers) {
      optimize(random.pick({0, 0, 0, 1, 2, 4}));
      if (random.chance(kStopAtBuffers))
        return passes;
      descend();
    }
    optimize(random.pick({1, 1, 2, 2, 3, 4}));
    if ((content & Vectors) != 0 && random.chance(kCompileVectors))
      compileVectors();
    return passes;
  }

  void compileVectors() {
    for (const char *name :
         {"lower-vector-mask", "lower-vector-multi-reduction",
          "convert-vector-to-scf", "expand-strided-metadata", "lower-affine",
          "convert-vector-to-llvm"})
      addNamed(name);
  }

  Passes passes;
  IRLevel level = Tensors;

private:
  const PassInfo *fitting(llvm::StringRef name) const {
    const PassInfo *found =
        llvm::find_if(optimizerPasses(), [&](const PassInfo &row) {
          return fits(row) && row.name() == name;
        });
    return found == optimizerPasses().end() ? nullptr : found;
  }

  const PassInfo *draw(bool descends) {
    unsigned setting = settingAfter(passes);
    llvm::SmallVector<double, 128> weights;
    for (const PassInfo &row : optimizerPasses())
      weights.push_back(!fits(row) || (row.leaves != row.takes) != descends ? 0
                        : options.passWeight
                            ? row.weight *
                                  options.passWeight(row.name(), setting)
                            : row.weight);
    std::optional<size_t> index = drawWeighted(weights, random);
    return index ? &optimizerPasses()[*index] : nullptr;
  }

  void append(const PassInfo &row, Pass pass) {
    passes.push_back(std::move(pass));
    slices *= row.slices;
    content = (content & ~row.removes) | row.adds;
    if (!row.atAnyLevel)
      level = row.leaves;
  }

  unsigned content;
  std::vector<unsigned> loopCounts;
  size_t slices;
  bool isLarge;
  const GeneratorOptions &options;
  Random &random;
};

/// Takes the shortest way to where the pass fits, if there is one.
bool leadTo(Walk &walk, const PassInfo &row) {
  auto enable = [&] {
    for (const PassInfo &other : optimizerPasses())
      if (!walk.fits(row) && (row.atAnyLevel || row.takes == walk.level) &&
          walk.fits(other) && other.leaves == other.takes &&
          (other.adds & row.worksOn) != 0)
        walk.add(other, 0);
  };
  if (!row.atAnyLevel && row.takes != Tensors) {
    if ((row.worksOn & (Vectors | ForallLoops)) != 0)
      walk.addNamed((row.worksOn & Vectors) != 0 ? "schedule-vectorize"
                                                 : "schedule-tile-forall",
                    0);
    walk.addNamed("one-shot-bufferize", 0);
  }
  if (!row.atAnyLevel && row.takes == Loops)
    walk.addNamed(
        (row.worksOn & AffineLoops) != 0 ? "convert-linalg-to-affine-loops"
        : row.worksOn == ParallelLoops   ? "convert-linalg-to-parallel-loops"
                                         : "convert-linalg-to-loops",
        0);
  enable();
  return walk.fits(row);
}

} // namespace

Passes drawOptimizerPasses(const Program &program,
                           const GeneratorOptions &options, Random &random) {
  return Walk(program, options, random).finish();
}

Passes mutateOptimizerPasses(const Program &program,
                             llvm::ArrayRef<Pass> passes,
                             const GeneratorOptions &options, Random &random) {
  Walk walk(program, options, random);
  size_t place = random.below(passes.size() + 1);
  for (const Pass &pass : passes.take_front(place))
    walk.keep(pass);
  llvm::ArrayRef<Pass> rest = passes.drop_front(place);
  if (rest.empty() || random.chance(0.2))
    return walk.finish();
  // The next pass gets other options, is dropped, or has another before it.
  switch (random.below(3)) {
  case 0:
    walk.addNamed(rest.front().name(), 0.5);
    [[fallthrough]];
  case 1:
    rest = rest.drop_front();
    break;
  default:
    walk.optimize(1);
  }
  for (const Pass &pass : rest)
    walk.keep(pass);
  return walk.passes.empty() ? walk.finish() : walk.passes;
}

std::vector<Passes> standardOptimizerPasses(const Program &program,
                                            const PassSet &available) {
  std::vector<Passes> pipelines;
  GeneratorOptions options{.available = &available};
  for (const PassInfo &row : optimizerPasses())
    // Plain, and then with every option and after what enables it.
    for (double chance : {0, 1}) {
      Random random(pipelines.size());
      Walk walk(program, options, random);
      if (!leadTo(walk, row))
        continue;
      if (row.leaves == Llvm)
        walk.compileVectors();
      else
        walk.addEnabled(row, chance, chance);
      if (!walk.passes.empty() && !llvm::is_contained(pipelines, walk.passes))
        pipelines.push_back(walk.passes);
    }
  return pipelines;
}

} // namespace tosafuzz
