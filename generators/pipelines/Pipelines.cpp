#include "generators/pipelines/Pipelines.h"

#include "generators/pipelines/OptimizerPipelines.h"
#include "passes/Lowering.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

using namespace stock;
using enum IRLevel;
using Rows = std::vector<PassInfo>;

Rows rowsWhere(llvm::function_ref<bool(const PassInfo &)> wanted) {
  Rows rows;
  llvm::copy_if(allPasses(), std::back_inserter(rows), wanted);
  return rows;
}

Rows drawnBetween(IRLevel takes, IRLevel leaves) {
  return rowsWhere([&](const PassInfo &pass) {
    return pass.weight > 0 && pass.takes == takes && pass.leaves == leaves &&
           pass.contract != Contract::ChangesTypes;
  });
}

const PassInfo &step(llvm::StringRef name) {
  return *llvm::find_if(loweringSteps(), [&](const PassInfo &pass) {
    return pass.name() == name;
  });
}

/// The parts of the pass table that pipelines are drawn from.
struct Groups {
  Rows tosa = drawnBetween(Tosa, Tosa);
  Rows tensors = drawnBetween(Tensors, Tensors);
  Rows toLoops = drawnBetween(Buffers, Loops);
  Rows loops = drawnBetween(Loops, Loops);
  /// These are tried only where there is a type for them to change.
  Rows retyping = rowsWhere([](const PassInfo &pass) {
    return pass.contract == Contract::ChangesTypes;
  });
  Rows lowering = rowsWhere([](const PassInfo &pass) {
    return pass.takes == Tosa && !pass.lowers.empty();
  });
  const PassInfo &canonicalize = *findPass(kCanonicalize);
  const PassInfo &resolveSizes =
      *findPass("resolve-ranked-shaped-type-result-dims");
  const PassInfo &toMlProgram = step("tosa-to-mlprogram");
  const PassInfo &toScf = step("tosa-to-scf");
  const PassInfo &decompose = step("tosa-optional-decompositions");
  const PassInfo &toNamed = step("tosa-to-linalg-named");
  const PassInfo &toLinalg = step("tosa-to-linalg");
  const PassInfo &toTensor = step("tosa-to-tensor");
  const PassInfo &toArith = step("tosa-to-arith");
  const PassInfo &bufferize = step("one-shot-bufferize");
};

const Groups &groups() {
  static const Groups kGroups;
  return kGroups;
}

class PipelineDrawer {
public:
  PipelineDrawer(const Program &program, const PassSet &available,
                 Random &random)
      : content(contentOf(program)), available(available), random(random) {}

  Pass tosaPass(bool changeTypes) {
    if (changeTypes)
      for (int attempt = 0; attempt < 3; ++attempt)
        if (const PassInfo &pass = random.pick(groups().retyping);
            pass.suits(content) && available.has(pass))
          return withDrawnOptions(pass, 0.5);
    bool relevant = random.chance(policy::kRelevantPass);
    for (;;)
      if (const PassInfo &pass = drawEntry(groups().tosa, random);
          (!relevant || pass.suits(content)) &&
          (available.has(pass) || pass.name() == kCanonicalize))
        return withDrawnOptions(pass);
  }

  Passes rewrite() {
    Passes passes(random.pick({1, 1, 1, 1, 2, 2, 3, 4}));
    for (Pass &pass : passes)
      pass = tosaPass(true);
    return passes;
  }

  Passes lowering() {
    Passes passes;
    if (random.chance(policy::kPassesBeforeLowering))
      for (int count = random.between(1, 2); count > 0; --count)
        passes.push_back(tosaPass(false));
    if (content & UnresolvedShapes)
      passes.emplace_back(kCanonicalize);
    // Lowering a reshape makes `tensor.dim` of TOSA results. Resolving those
    // then asks each TOSA operator to compute its sizes.
    if ((content & HiddenShapes) && random.chance(0.1))
      passes.insert(passes.end(),
                    {groups().toTensor.text, groups().resolveSizes.text});
    size_t start = passes.size();
    auto insertAnywhere = [&](const PassInfo &pass) {
      passes.insert(passes.begin() + random.between(start, passes.size()),
                    withDrawnOptions(pass));
    };
    if ((content & TransposedConvolutions) ||
        ((content & Decomposable) && available.has(groups().decompose.name()) &&
         random.chance(0.4)))
      passes.emplace_back(groups().decompose.text);
    if (content & Named)
      passes.push_back(withDrawnOptions(groups().toNamed));
    for (const PassInfo &pass : {groups().toMlProgram, groups().toScf})
      if (pass.suits(content))
        insertAnywhere(pass);
    // An early conversion hands the later ones operands of other dialects.
    for (const PassInfo &pass :
         {groups().toTensor, groups().toArith, groups().canonicalize})
      if (random.chance(0.04))
        insertAnywhere(pass);
    start = passes.size() + 1;
    for (const PassInfo &pass : {groups().toLinalg, groups().toTensor})
      passes.push_back(withDrawnOptions(pass));
    if (random.chance(0.04))
      insertAnywhere(groups().canonicalize);
    passes.push_back(withDrawnOptions(groups().toArith));
    return passes;
  }

  Passes codegen() {
    Passes passes = lowering();
    // Constants of TOSA that are dead must not reach bufferization.
    passes.emplace_back("cse");
    for (int count = random.between(0, 4); count > 0; --count)
      passes.push_back(withDrawnOptions(drawEntry(groups().tensors, random)));
    if (!random.chance(policy::kBufferize))
      return passes;
    passes.emplace_back(groups().bufferize.text);
    if (random.chance(0.4))
      passes.insert(passes.end(), std::begin(kDeallocation),
                    std::end(kDeallocation));
    passes.emplace_back(drawEntry(groups().toLoops, random).text);
    for (int count = random.between(0, 2); count > 0; --count)
      passes.emplace_back(drawEntry(groups().loops, random).text);
    return passes;
  }

private:
  Pass withDrawnOptions(const PassInfo &pass,
                        double chance = policy::kPassOption) {
    return pass.spell([&] { return random.chance(chance); });
  }

  unsigned content;
  const PassSet &available;
  Random &random;
};

Passes standardLowering(unsigned content, bool withAllOptions) {
  Passes passes;
  if (content & UnresolvedShapes)
    passes.emplace_back(kCanonicalize);
  for (const PassInfo &pass : groups().lowering)
    if (pass.suits(content) || (withAllOptions && (content & Decomposable) &&
                                pass.text == groups().decompose.text))
      passes.push_back(pass.spell([&] { return withAllOptions; }));
  return passes;
}

/// The plainest lowering, so that an `optimizer` case tests what follows it.
Passes lowerAndThen(unsigned content, llvm::ArrayRef<Pass> optimizer) {
  Passes passes = standardLowering(content, false);
  // Constants of TOSA that are dead must not reach bufferization.
  passes.emplace_back("cse");
  llvm::append_range(passes, optimizer);
  return passes;
}

llvm::ArrayRef<Pass> afterLowering(llvm::ArrayRef<Pass> passes) {
  llvm::ArrayRef<Pass> rest = passes.take_back(
      llvm::find_if(llvm::reverse(passes), lowersTosa) - passes.rbegin());
  return rest.drop_front(rest.empty() ? 0 : 1);
}

/// Canonicalization is last, on what all the others leave.
Passes allRewrites(unsigned content, const PassSet &available) {
  Passes passes;
  for (const PassInfo &pass : llvm::reverse(groups().tosa))
    if (pass.suits(content) && available.has(pass))
      passes.emplace_back(pass.text);
  return passes;
}

std::vector<Passes> standardRewrites(unsigned content,
                                     const PassSet &available) {
  std::vector<Passes> pipelines;
  for (const PassInfo &pass : groups().tosa) {
    if (!available.has(pass))
      continue;
    pipelines.push_back({pass.text});
    if (!pass.options.empty())
      pipelines.push_back({pass.spell([] { return true; })});
  }
  for (const PassInfo &pass : groups().retyping) {
    if (!pass.suits(content) || !available.has(pass))
      continue;
    pipelines.push_back({pass.text});
    if (!pass.options.empty())
      pipelines.push_back({pass.spell([] { return true; })});
  }
  pipelines.push_back(allRewrites(content, available));
  return pipelines;
}

} // namespace

void drawPipeline(Case &testCase, const GeneratorOptions &options,
                  Random &random) {
  Oracle oracle = testCase.oracle;
  std::optional<IRLevel> level = infoOf(oracle).runsAt;
  testCase.passes.clear();
  testCase.userPasses = testCase.anyLevel =
      options.passes && comparesValues(oracle);
  testCase.optLevel = level == Llvm && random.chance(policy::kOptimized)
                          ? random.between(1, 3)
                          : 0;
  testCase.options.clear();
  for (const std::vector<std::string> &group : options.optionGroups)
    if (!group.empty() && random.chance(policy::kBackEndOption))
      testCase.options.push_back(random.pick(group));
  bool hasRegions =
      llvm::any_of(testCase.program.body.nodes,
                   [](const Node &node) { return !node.regions.empty(); });
  testCase.reparse =
      comparesValues(oracle) &&
      random.chance(hasRegions && level == Tosa ? policy::kReparseRegions
                                                : policy::kReparse);
  PipelineDrawer drawer(testCase.program, *options.available, random);
  if (testCase.userPasses)
    testCase.passes = *options.passes;
  else if (level == Tosa)
    testCase.passes = drawer.rewrite();
  else if (level == Tensors)
    testCase.passes = drawer.lowering();
  else if (level == Loops)
    testCase.passes =
        lowerAndThen(contentOf(testCase.program),
                     drawOptimizerPasses(testCase.program, options, random));
  else if (level)
    testCase.passes = drawer.codegen();
}

void useAllRewrites(Case &testCase, const PassSet &available) {
  testCase.passes = allRewrites(contentOf(testCase.program), available);
}

bool canLower(Op op, const PassSet &available) {
  unsigned content = contentOf(op);
  return llvm::all_of(groups().lowering, [&](const PassInfo &pass) {
    return (pass.worksOn & content) == 0 || available.has(pass);
  });
}

void mutatePipeline(Case &testCase, const GeneratorOptions &options,
                    Random &random) {
  Passes &passes = testCase.passes;
  if (infoOf(testCase.oracle).runsAt == Loops && !options.passes &&
      !testCase.userPasses) {
    passes = lowerAndThen(contentOf(testCase.program),
                          mutateOptimizerPasses(testCase.program,
                                                afterLowering(passes), options,
                                                random));
    return;
  }
  if (infoOf(testCase.oracle).runsAt != Tosa || options.passes ||
      testCase.userPasses || passes.empty() || passes.size() > 6)
    return drawPipeline(testCase, options, random);
  Pass pass = PipelineDrawer(testCase.program, *options.available, random)
                  .tosaPass(true);
  switch (random.below(passes.size() == 1 ? 2 : 4)) {
  case 0:
    random.pick(passes) = pass;
    break;
  case 1:
    passes.insert(passes.begin() + random.below(passes.size() + 1), pass);
    break;
  case 2:
    passes.erase(passes.begin() + random.below(passes.size()));
    break;
  default:
    random.shuffle(passes);
  }
}

void refitPipeline(Case &testCase, const GeneratorOptions &options,
                   Random &random) {
  unsigned content = contentOf(testCase.program);
  auto has = [&](const PassInfo &pass) {
    return llvm::any_of(testCase.passes, [&](const Pass &given) {
      return given.name() == pass.name();
    });
  };
  bool fits = false;
  if (options.passes || testCase.userPasses)
    fits = testCase.userPasses && testCase.passes == options.passes;
  else if (infoOf(testCase.oracle).runsAt == Loops)
    return mutatePipeline(testCase, options, random);
  else if (lowersPrograms(testCase.oracle))
    fits = (content & UnresolvedShapes) == 0 &&
           llvm::all_of(groups().lowering, [&](const PassInfo &pass) {
             return !pass.suits(content) || has(pass);
           });
  else if (comparesValues(testCase.oracle))
    fits = !testCase.passes.empty() &&
           llvm::none_of(groups().retyping, [&](const PassInfo &pass) {
             return has(pass) && !pass.suits(content);
           });
  if (!fits)
    drawPipeline(testCase, options, random);
}

std::vector<Passes> standardPipelines(Oracle oracle, const Program &program,
                                      const PassSet &available) {
  unsigned content = contentOf(program);
  if (!comparesValues(oracle))
    return {{}};
  if (!lowersPrograms(oracle))
    return standardRewrites(content, available);
  if (infoOf(oracle).runsAt == Loops) {
    std::vector<Passes> pipelines = standardOptimizerPasses(program, available);
    for (Passes &passes : pipelines)
      passes = lowerAndThen(content, passes);
    return pipelines;
  }
  Passes plain = standardLowering(content, false);
  if (infoOf(oracle).runsAt == Tensors)
    return {plain, standardLowering(content, true)};
  Passes optimized = plain;
  for (const PassInfo &pass : groups().tensors)
    optimized.emplace_back(pass.text);
  optimized.emplace_back(groups().bufferize.text);
  optimized.insert(optimized.end(), std::begin(kDeallocation),
                   std::end(kDeallocation));
  return {plain, optimized};
}

} // namespace tosafuzz
