#include "generators/pipelines/Pipelines.h"

#include "passes/Catalog.h"
#include "passes/Pipeline.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

using namespace stock;

class PipelineDrawer {
public:
  PipelineDrawer(const Program &program, Random &random)
      : content(contentOf(program)), random(random) {}

  Pass tosaPass(bool changeTypes) {
    if (changeTypes)
      for (int attempt = 0; attempt < 3; ++attempt)
        if (const PassInfo &pass = random.pick(kTypePasses);
            suits(pass, content))
          return withDrawnOptions(pass, 0.5);
    bool relevant = random.chance(policy::kRelevantPass);
    for (;;)
      if (const PassInfo &pass = drawEntry(kTosaPasses, random);
          !relevant || suits(pass, content))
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
    // The one asks TOSA's results for their sizes, and the other their
    // operators.
    if ((content & HiddenShapes) && random.chance(0.1))
      passes.insert(passes.end(),
                    {kToTensor.text.str(), kResolveSizes.text.str()});
    size_t start = passes.size();
    auto insertAnywhere = [&](const PassInfo &pass) {
      passes.insert(passes.begin() + random.between(start, passes.size()),
                    withDrawnOptions(pass));
    };
    if ((content & TransposedConvolutions) ||
        ((content & Decomposable) && random.chance(0.4)))
      passes.push_back(kDecompose.text.str());
    if (content & Named)
      passes.push_back(withDrawnOptions(kToNamed));
    for (const PassInfo &pass : {kToMlProgram, kToScf})
      if (suits(pass, content))
        insertAnywhere(pass);
    // An early conversion hands the later ones operands of other dialects.
    for (const PassInfo &pass : {kToTensor, kToArith, kCanonicalize})
      if (random.chance(0.04))
        insertAnywhere(pass);
    start = passes.size() + 1;
    for (const PassInfo &pass : {kToLinalg, kToTensor})
      passes.push_back(withDrawnOptions(pass));
    if (random.chance(0.04))
      insertAnywhere(kCanonicalize);
    passes.push_back(withDrawnOptions(kToArith));
    return passes;
  }

  Passes codegen() {
    Passes passes = lowering();
    // Constants of TOSA that are dead must not reach bufferization.
    passes.emplace_back("cse");
    for (int count = random.between(0, 4); count > 0; --count)
      passes.push_back(withDrawnOptions(drawEntry(kTensorPasses, random)));
    if (!random.chance(policy::kBufferize))
      return passes;
    passes.push_back(kBufferize.str());
    if (random.chance(0.4))
      passes.insert(passes.end(), std::begin(kDeallocation),
                    std::end(kDeallocation));
    passes.push_back(drawEntry(kLoopForms, random).text.str());
    for (int count = random.between(0, 2); count > 0; --count)
      passes.push_back(drawEntry(kLoopPasses, random).text.str());
    return passes;
  }

private:
  Pass withDrawnOptions(const PassInfo &pass,
                        double chance = policy::kPassOption) {
    return spell(pass, [&] { return random.chance(chance); });
  }

  unsigned content;
  Random &random;
};

Passes standardLowering(unsigned content, bool withAllOptions) {
  Passes passes;
  for (const PassInfo &pass : kLowering)
    if (suits(pass, content) || (withAllOptions && (content & Decomposable) &&
                                 pass.text == kDecompose.text))
      passes.push_back(spell(pass, [&] { return withAllOptions; }));
  return passes;
}

/// Canonicalization is last, on what all the others leave.
Passes allRewrites(unsigned content) {
  Passes passes;
  for (const PassInfo &pass : llvm::reverse(kTosaPasses))
    if (suits(pass, content))
      passes.push_back(pass.text.str());
  return passes;
}

std::vector<Passes> standardRewrites(unsigned content) {
  std::vector<Passes> pipelines;

  for (const PassInfo &pass : kTosaPasses) {
    pipelines.push_back({pass.text.str()});
    if (!pass.options.empty())
      pipelines.push_back({spell(pass, [] { return true; })});
  }
  for (const PassInfo &pass : kTypePasses) {
    if (!suits(pass, content))
      continue;
    pipelines.push_back({pass.text.str()});
    if (!pass.options.empty())
      pipelines.push_back({spell(pass, [] { return true; })});
  }
  pipelines.push_back(allRewrites(content));
  return pipelines;
}

} // namespace

bool isDrawnPass(llvm::StringRef name) {
  auto isNamed = [&](const PassInfo &pass) {
    return Pass(pass.text).name() == name;
  };
  return llvm::any_of(kTosaPasses, isNamed) ||
         llvm::any_of(kTypePasses, isNamed) || llvm::any_of(kLowering, isNamed);
}

void drawPipeline(Case &testCase, const GeneratorOptions &options,
                  Random &random) {
  Oracle oracle = testCase.oracle;
  testCase.passes.clear();
  testCase.userPasses = testCase.anyLevel =
      options.passes && comparesValues(oracle);
  testCase.optLevel =
      oracle == Oracle::Codegen && random.chance(policy::kOptimized)
          ? random.between(1, 3)
          : 0;
  testCase.reparse = comparesValues(oracle) && random.chance(policy::kReparse);
  PipelineDrawer drawer(testCase.program, random);
  if (testCase.userPasses)
    testCase.passes = *options.passes;
  else if (oracle == Oracle::Rewrite)
    testCase.passes = drawer.rewrite();
  else if (oracle == Oracle::Lowering)
    testCase.passes = drawer.lowering();
  else if (oracle == Oracle::Codegen)
    testCase.passes = drawer.codegen();
}

void useAllRewrites(Case &testCase) {
  testCase.passes = allRewrites(contentOf(testCase.program));
}

void mutatePipeline(Case &testCase, const GeneratorOptions &options,
                    Random &random) {
  Passes &passes = testCase.passes;
  if (testCase.oracle != Oracle::Rewrite || options.passes ||
      testCase.userPasses || passes.empty() || passes.size() > 6)
    return drawPipeline(testCase, options, random);
  Pass pass = PipelineDrawer(testCase.program, random).tosaPass(true);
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
      return given.name() == Pass(pass.text).name();
    });
  };
  bool fits = false;
  if (options.passes || testCase.userPasses)
    fits = testCase.userPasses && testCase.passes == options.passes;
  else if (testCase.oracle >= Oracle::Lowering)
    fits = llvm::all_of(kLowering, [&](const PassInfo &pass) {
      return !suits(pass, content) || has(pass);
    });
  else if (testCase.oracle == Oracle::Rewrite)
    fits = !testCase.passes.empty() &&
           llvm::none_of(kTypePasses, [&](const PassInfo &pass) {
             return has(pass) && !suits(pass, content);
           });
  if (!fits)
    drawPipeline(testCase, options, random);
}

std::vector<Passes> standardPipelines(Oracle oracle, const Program &program) {
  unsigned content = contentOf(program);
  if (!comparesValues(oracle))
    return {{}};
  if (oracle == Oracle::Rewrite)
    return standardRewrites(content);
  Passes plain = standardLowering(content, false);
  if (oracle == Oracle::Lowering)
    return {plain, standardLowering(content, true)};
  Passes optimized = plain;
  for (const PassInfo &pass : kTensorPasses)
    optimized.push_back(pass.text.str());
  optimized.push_back(kBufferize.str());
  optimized.insert(optimized.end(), std::begin(kDeallocation),
                   std::end(kDeallocation));
  return {plain, optimized};
}

} // namespace tosafuzz
