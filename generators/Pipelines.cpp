#include "generators/Pipelines.h"

#include "corpus/Pipeline.h"
#include "tosa/Operators.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

using Passes = std::vector<std::string>;

/// What a program holds that some pass works on, one bit each.
enum Content : uint16_t {
  Anything = 1 << 0,
  Calls = 1 << 1,
  Loops = 1 << 2,
  Structured = 1 << 3,
  Variables = 1 << 4,
  Named = 1 << 5,
  Transposes = 1 << 6,
  Decomposable = 1 << 7,
  TransposedConvolutions = 1 << 8,
  HiddenShapes = 1 << 9,
  ArithConstants = 1 << 10,
  ConstantOperators = 1 << 11,
  WideIntegers = 1 << 12,
  WideFloats = 1 << 13,
  UnsignedIntegers = 1 << 14,
};

unsigned contentOf(const Node &node) {
  switch (node.op) {
  case Op::Call:
    return Calls;
  case Op::WhileLoop:
    return Loops | Structured;
  case Op::CondIf:
  case Op::Scatter:
    return Structured;
  case Op::Transpose:
    return Transposes | Named;
  case Op::TransposeConv2D:
    return TransposedConvolutions | Decomposable | Named;
  case Op::DepthwiseConv2D:
    return Decomposable | Named;
  case Op::Conv2D:
  case Op::Conv3D:
  case Op::MatMul:
  case Op::AvgPool2D:
  case Op::MaxPool2D:
    return Named;
  case Op::Const:
    return node.attrs.text(Attr::Form) == "ARITH" ? ArithConstants : 0;
  default:
    return 0;
  }
}

unsigned contentOf(const Program &program) {
  unsigned content = Anything | (program.variables.empty() ? 0 : Variables);
  llvm::BitVector constant(program.types.size());
  walk(program.body, [&](const Node &node) {
    content |= contentOf(node);
    if (isConstant(node.op))
      constant.set(node.results[0]);
    else if (llvm::all_of(node.operands,
                          [&](ValueId id) { return constant[id]; }))
      content |= ConstantOperators;
  });
  for (const Type &type : program.types)
    content |= (type.isStatic() ? 0 : HiddenShapes) |
               (type.element == Element::I64 ? WideIntegers : 0) |
               (type.element == Element::F64 ? WideFloats : 0) |
               (isUnsigned(type.element) ? UnsignedIntegers : 0);
  return content;
}

struct Pass {
  llvm::StringLiteral text;
  double weight = 1;
  Content worksOn = Anything;
  /// Separated by spaces.
  llvm::StringLiteral options = "";
};

constexpr llvm::StringLiteral kNarrowingOptions =
    "aggressive-rewrite=true convert-function-boundaries=true";

constexpr Pass kCanonicalize = {"canonicalize", 10, Anything,
                                "top-down=false region-simplify=aggressive"};

/// From TOSA to TOSA. Inlining and SCCP run the folders in orders of their own.
constexpr Pass kTosaPasses[] = {
    kCanonicalize,
    {"cse", 1},
    {"sccp", 1},
    {"inline", 5, Calls},
    {"loop-invariant-code-motion", 1, Loops},
    {"func.func(tosa-layerwise-constant-fold)", 7, ConstantOperators,
     "aggressive-reduce-constant=true"},
    {"func.func(tosa-optional-decompositions)", 7, Decomposable},
    {"func.func(tosa-reduce-transposes)", 6, Transposes},
    {"func.func(tosa-infer-shapes)", 6, HiddenShapes},
    {"func.func(tosa-make-broadcastable)", 0.4},
    {"func.func(tosa-arith-const-to-tosa-const)", 10, ArithConstants},
};

/// These change types, so they are tried only where there is one to change.
constexpr Pass kTypePasses[] = {
    {"func.func(tosa-narrow-i64-to-i32)", 1, WideIntegers, kNarrowingOptions},
    {"func.func(tosa-narrow-f64-to-f32)", 1, WideFloats, kNarrowingOptions},
    {"func.func(tosa-convert-integer-type-to-signless)", 1, UnsignedIntegers},
};

// `tosa-to-linalg` must find nothing that the passes before it lower, and it
// leaves reshapes. Any conversion may fold to a `tosa.const`, so Arith is last.
constexpr Pass kToMlProgram = {"tosa-to-mlprogram", 1, Variables};
constexpr Pass kToScf = {"func.func(tosa-to-scf)", 1, Structured};
constexpr Pass kDecompose = {"func.func(tosa-optional-decompositions)", 1,
                             TransposedConvolutions};
constexpr Pass kToNamed = {"func.func(tosa-to-linalg-named)", 1, Named,
                           "prefer-conv2d-kernel-layout-hwcf=true"};
constexpr Pass kToLinalg = {
    "func.func(tosa-to-linalg)", 1, Anything,
    "disable-tosa-decompositions=true aggressive-reduce-constant=true"};
constexpr Pass kToTensor = {"func.func(tosa-to-tensor)"};
constexpr Pass kToArith = {
    "func.func(tosa-to-arith{include-apply-rescale=true})", 1, Anything,
    "use-32-bit=true"};
constexpr Pass kLowering[] = {kToMlProgram, kToScf,    kDecompose, kToNamed,
                              kToLinalg,    kToTensor, kToArith};

constexpr Pass kTensorPasses[] = {
    {"canonicalize", 3},
    {"cse", 1},
    {"inline", 0.5},
    {"sccp", 0.5},
    {"linalg-fuse-elementwise-ops", 4},
    {"linalg-fold-unit-extent-dims", 3, Anything,
     "use-rank-reducing-slices=true"},
    {"linalg-generalize-named-ops", 2},
    {"linalg-inline-scalar-operands", 0.5},
    {"fold-tensor-subset-ops", 0.5},
};

constexpr llvm::StringLiteral kBufferize =
    "one-shot-bufferize{bufferize-function-boundaries=true "
    "allow-return-allocs-from-loops=true "
    "function-boundary-type-conversion=identity-layout-map}";

/// What `buffer-deallocation-pipeline` stands for, so that one can be blamed.
constexpr llvm::StringLiteral kDeallocation[] = {
    "ownership-based-buffer-deallocation", "canonicalize",
    "buffer-deallocation-simplification", "bufferization-lower-deallocations"};

constexpr Pass kLoopForms[] = {{"convert-linalg-to-loops"},
                               {"convert-linalg-to-affine-loops"},
                               {"convert-linalg-to-parallel-loops"}};

constexpr Pass kLoopPasses[] = {{"canonicalize", 2},
                                {"cse"},
                                {"loop-invariant-code-motion"},
                                {"fold-memref-alias-ops"}};

/// The pass with each of its options that `wanted` accepts.
std::string spell(const Pass &pass, llvm::function_ref<bool()> wanted) {
  llvm::SmallVector<llvm::StringRef, 2> added;
  for (llvm::StringRef option : llvm::split(pass.options, ' '))
    if (!option.empty() && wanted())
      added.push_back(option);
  if (added.empty())
    return pass.text.str();
  std::vector<std::string> options = passOptions(pass.text);
  options.insert(options.end(), added.begin(), added.end());
  return withOptions(pass.text, options);
}

bool suits(const Pass &pass, unsigned content) {
  // A pass sees one function at a time, so it cannot retype a call.
  bool changesSignatures = pass.worksOn >= WideIntegers;
  return (content & pass.worksOn) && !(changesSignatures && (content & Calls));
}

class PipelineDrawer {
public:
  PipelineDrawer(const Program &program, Random &random)
      : content(contentOf(program)), random(random) {}

  std::string tosaPass(bool changeTypes) {
    if (changeTypes)
      for (int attempt = 0; attempt < 3; ++attempt)
        if (const Pass &pass = random.pick(kTypePasses); suits(pass, content))
          return withDrawnOptions(pass, 0.5);
    bool relevant = random.chance(policy::kRelevantPass);
    for (;;)
      if (const Pass &pass = drawEntry(kTosaPasses, random);
          !relevant || suits(pass, content))
        return withDrawnOptions(pass);
  }

  Passes rewrite() {
    Passes passes(random.pick({1, 1, 1, 1, 2, 2, 3, 4}));
    for (std::string &pass : passes)
      pass = tosaPass(true);
    return passes;
  }

  Passes lowering() {
    Passes passes;
    if (random.chance(policy::kPassesBeforeLowering))
      for (int count = random.between(1, 2); count > 0; --count)
        passes.push_back(tosaPass(false));
    size_t start = passes.size();
    auto insertAnywhere = [&](const Pass &pass) {
      passes.insert(passes.begin() + random.between(start, passes.size()),
                    withDrawnOptions(pass));
    };
    if ((content & TransposedConvolutions) ||
        ((content & Decomposable) && random.chance(0.4)))
      passes.push_back(kDecompose.text.str());
    if (content & Named)
      passes.push_back(withDrawnOptions(kToNamed));
    for (const Pass &pass : {kToMlProgram, kToScf})
      if (suits(pass, content))
        insertAnywhere(pass);
    // An early conversion hands the later ones operands of other dialects.
    for (const Pass &pass : {kToTensor, kToArith, kCanonicalize})
      if (random.chance(0.04))
        insertAnywhere(pass);
    start = passes.size() + 1;
    for (const Pass &pass : {kToLinalg, kToTensor})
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
  std::string withDrawnOptions(const Pass &pass,
                               double chance = policy::kPassOption) {
    return spell(pass, [&] { return random.chance(chance); });
  }

  unsigned content;
  Random &random;
};

Passes standardLowering(unsigned content, bool withAllOptions) {
  Passes passes;
  for (const Pass &pass : kLowering)
    if (suits(pass, content) || (withAllOptions && (content & Decomposable) &&
                                 pass.text == kDecompose.text))
      passes.push_back(spell(pass, [&] { return withAllOptions; }));
  return passes;
}

/// Canonicalization is last, on what all the others leave.
Passes allRewrites(unsigned content) {
  Passes passes;
  for (const Pass &pass : llvm::reverse(kTosaPasses))
    if (suits(pass, content))
      passes.push_back(pass.text.str());
  return passes;
}

std::vector<Passes> standardRewrites(unsigned content) {
  std::vector<Passes> pipelines;

  for (const Pass &pass : kTosaPasses) {
    pipelines.push_back({pass.text.str()});
    if (!pass.options.empty())
      pipelines.push_back({spell(pass, [] { return true; })});
  }
  for (const Pass &pass : kTypePasses) {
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
  auto isNamed = [&](const Pass &pass) { return passName(pass.text) == name; };
  return llvm::any_of(kTosaPasses, isNamed) ||
         llvm::any_of(kTypePasses, isNamed) || llvm::any_of(kLowering, isNamed);
}

void drawPipeline(Case &testCase, const GeneratorOptions &options,
                  Random &random) {
  Oracle oracle = testCase.oracle;
  testCase.passes.clear();
  testCase.customPasses = options.passes && comparesValues(oracle);
  testCase.optLevel =
      oracle == Oracle::Codegen && random.chance(policy::kOptimized)
          ? random.between(1, 3)
          : 0;
  testCase.reparse = comparesValues(oracle) && random.chance(policy::kReparse);
  PipelineDrawer drawer(testCase.program, random);
  if (testCase.customPasses)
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
      testCase.customPasses || passes.empty() || passes.size() > 6)
    return drawPipeline(testCase, options, random);
  std::string pass = PipelineDrawer(testCase.program, random).tosaPass(true);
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
  auto has = [&](const Pass &pass) {
    return llvm::any_of(testCase.passes, [&](llvm::StringRef text) {
      return passName(text) == passName(pass.text);
    });
  };
  bool fits = false;
  if (options.passes || testCase.customPasses)
    fits = testCase.customPasses && testCase.passes == options.passes;
  else if (testCase.oracle >= Oracle::Lowering)
    fits = llvm::all_of(kLowering, [&](const Pass &pass) {
      return !suits(pass, content) || has(pass);
    });
  else if (testCase.oracle == Oracle::Rewrite)
    fits = !testCase.passes.empty() &&
           llvm::none_of(kTypePasses, [&](const Pass &pass) {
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
  for (const Pass &pass : kTensorPasses)
    optimized.push_back(pass.text.str());
  optimized.push_back(kBufferize.str());
  optimized.insert(optimized.end(), std::begin(kDeallocation),
                   std::end(kDeallocation));
  return {plain, optimized};
}

} // namespace tosafuzz
