#include "passes/Catalog.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace tosafuzz {
namespace {

using namespace stock;
using enum IRLevel;

constexpr llvm::StringLiteral kNarrowingOptions =
    "aggressive-rewrite=true convert-function-boundaries=true";
constexpr TypeChange kNarrowIntegers[] = {{Element::I64, Element::I32}};
constexpr TypeChange kNarrowFloats[] = {{Element::F64, Element::F32}};
constexpr TypeChange kHalveFloats[] = {{Element::F32, Element::F16}};
constexpr TypeChange kDropSigns[] = {{Element::U8, Element::I8},
                                     {Element::U16, Element::I16},
                                     {Element::U32, Element::I32}};

constexpr PassInfo toLlvm(llvm::StringLiteral text,
                          llvm::StringLiteral lowers) {
  return {.text = text, .takes = Loops, .leaves = Llvm, .lowers = lowers};
}

constexpr PassInfo kPasses[] = {
    // From TOSA to TOSA. Inlining and SCCP run the folds in orders of their
    // own.
    {.text = "canonicalize",
     .weight = 10,
     .options = "top-down=false region-simplify=aggressive"},
    {.text = "cse", .weight = 1},
    {.text = "sccp", .weight = 1},
    {.text = "inline", .weight = 5, .worksOn = Calls},
    {.text = "loop-invariant-code-motion",
     .weight = 1,
     .worksOn = WhileLoops,
     .trusts = "Pure"},
    {.text = "func.func(tosa-layerwise-constant-fold)",
     .weight = 7,
     .worksOn = ConstantOperators,
     .options = "aggressive-reduce-constant=true"},
    {.text = "func.func(tosa-optional-decompositions)",
     .weight = 7,
     .worksOn = Decomposable},
    {.text = "func.func(tosa-reduce-transposes)",
     .weight = 6,
     .worksOn = Transposes},
    {.text = "func.func(tosa-infer-shapes)",
     .weight = 6,
     .worksOn = HiddenShapes},
    {.text = "func.func(tosa-make-broadcastable)", .weight = 0.4},
    {.text = "func.func(tosa-arith-const-to-tosa-const)",
     .weight = 10,
     .worksOn = ArithConstants},
    {.text = "func.func(tosa-narrow-i64-to-i32)",
     .weight = 1,
     .worksOn = WideIntegers,
     .options = kNarrowingOptions,
     .contract = Contract::ChangesTypes,
     .typeChanges = kNarrowIntegers},
    {.text = "func.func(tosa-narrow-f64-to-f32)",
     .weight = 1,
     .worksOn = WideFloats,
     .options = kNarrowingOptions,
     .contract = Contract::ChangesTypes,
     .typeChanges = kNarrowFloats},
    {.text = "func.func(tosa-convert-integer-type-to-signless)",
     .weight = 1,
     .worksOn = UnsignedIntegers,
     .contract = Contract::ChangesTypes,
     .typeChanges = kDropSigns},

    {.text = "func.func(tosa-downgrade-1-1-to-1-0)",
     .weight = 4,
     .isNew = true},
    {.text = "func.func(tosa-infer-shapes{fold-shape-expressions=true})",
     .weight = 3,
     .isNew = true},
    {.text = "func.func(tosa-infer-shapes{convert-function-boundaries=true})",
     .weight = 2,
     .worksOn = HiddenShapes,
     .isNew = true},
    {.text = "func.func(tosa-narrow-f32-to-f16)",
     .weight = 1,
     .contract = Contract::ChangesTypes,
     .typeChanges = kHalveFloats,
     .isNew = true},
    {.text = "func.func(tosa-gather-scatter-hardening)",
     .weight = 2,
     .isNew = true},

    // Out of TOSA. `tosa-to-linalg` must find nothing that the passes before it
    // lower, and it leaves reshapes. Any conversion may fold to a `tosa.const`,
    // so Arith is last. No step canonicalizes, so that as few patterns as
    // possible stand between a program and its results.
    {.text = "tosa-to-mlprogram",
     .leaves = Tensors,
     .worksOn = Variables,
     .lowers = "tosa.variable"},
    {.text = "func.func(tosa-to-scf)",
     .leaves = Tensors,
     .worksOn = Structured,
     .lowers = "tosa.scatter tosa.cond_if tosa.while_loop"},
    {.text = "func.func(tosa-optional-decompositions)",
     .worksOn = TransposedConvolutions,
     .lowers = "tosa.transpose_conv2d"},
    {.text = "func.func(tosa-to-linalg-named)",
     .leaves = Tensors,
     .worksOn = Named,
     .options = "prefer-conv2d-kernel-layout-hwcf=true",
     .lowers = "tosa.conv tosa.depthwise_conv2d tosa.matmul tosa.max_pool2d "
               "tosa.avg_pool2d tosa.transpose"},
    {.text = "func.func(tosa-to-linalg)",
     .leaves = Tensors,
     .options =
         "disable-tosa-decompositions=true aggressive-reduce-constant=true",
     .lowers = "tosa."},
    {.text = "func.func(tosa-to-tensor)", .leaves = Tensors, .lowers = "tosa."},
    {.text = "func.func(tosa-to-arith{include-apply-rescale=true})",
     .leaves = Tensors,
     .options = "use-32-bit=true",
     .lowers = "tosa."},

    // On tensors.
    {.text = "canonicalize", .takes = Tensors, .weight = 3},
    {.text = "cse", .takes = Tensors, .weight = 1, .lowers = "tosa."},
    {.text = "inline", .takes = Tensors, .weight = 0.5},
    {.text = "sccp", .takes = Tensors, .weight = 0.5},
    {.text = "linalg-fuse-elementwise-ops", .takes = Tensors, .weight = 4},
    {.text = "linalg-fold-unit-extent-dims",
     .takes = Tensors,
     .weight = 3,
     .options = "use-rank-reducing-slices=true"},
    {.text = "linalg-generalize-named-ops", .takes = Tensors, .weight = 2},
    {.text = "linalg-inline-scalar-operands", .takes = Tensors, .weight = 0.5},
    {.text = "fold-tensor-subset-ops", .takes = Tensors, .weight = 0.5},
    {.text = "resolve-ranked-shaped-type-result-dims",
     .takes = Tensors,
     .weight = 1},
    {.text = "int-range-optimizations", .takes = Tensors, .weight = 1},
    {.text = "linalg-specialize-generic-ops", .takes = Tensors, .weight = 1},
    {.text = "eliminate-empty-tensors", .takes = Tensors, .weight = 0.5},
    {.text = "convert-elementwise-to-linalg",
     .takes = Tensors,
     .lowers = PassInfo::kTensorArithmetic},

    // To buffers, and on to loops.
    {.text = "one-shot-bufferize{bufferize-function-boundaries=true "
             "allow-return-allocs-from-loops=true "
             "function-boundary-type-conversion=identity-layout-map}",
     .takes = Tensors,
     .leaves = Buffers,
     .lowers = PassInfo::kTensors},
    {.text = "convert-bufferization-to-memref",
     .takes = Buffers,
     .lowers = "bufferization."},
    {.text = "convert-linalg-to-loops",
     .takes = Buffers,
     .leaves = Loops,
     .weight = 1,
     .lowers = "linalg."},
    {.text = "convert-linalg-to-affine-loops",
     .takes = Buffers,
     .leaves = Loops,
     .weight = 1},
    {.text = "convert-linalg-to-parallel-loops",
     .takes = Buffers,
     .leaves = Loops,
     .weight = 1},

    // On loops.
    {.text = "canonicalize", .takes = Loops, .weight = 2},
    {.text = "cse", .takes = Loops, .weight = 1},
    {.text = "loop-invariant-code-motion", .takes = Loops, .weight = 1},
    {.text = "fold-memref-alias-ops", .takes = Loops, .weight = 1},

    // To the LLVM dialect.
    toLlvm("convert-arith-to-apfloat", PassInfo::kFp8),
    toLlvm("func.func(lower-vector-mask)", "vector.mask"),
    toLlvm("func.func(lower-vector-multi-reduction)", "vector.multi_reduction"),
    toLlvm("convert-vector-to-scf", "vector.transfer"),
    toLlvm("expand-strided-metadata",
           "memref.subview memref.expand_shape memref.collapse_shape"),
    toLlvm("affine-expand-index-ops", "affine.delinearize affine.linearize"),
    toLlvm("lower-affine", "affine."),
    toLlvm("convert-scf-to-cf", "scf."),
    toLlvm("convert-vector-to-llvm", "vector."),
    toLlvm("arith-expand", "arith.ceildiv arith.floordiv"),
    toLlvm("convert-math-to-llvm", "math."),
    toLlvm("convert-math-to-libm", "math."),
    toLlvm("convert-arith-to-llvm", "arith."),
    toLlvm("convert-index-to-llvm", "index."),
    toLlvm("finalize-memref-to-llvm", "memref."),
    toLlvm("convert-func-to-llvm", "func."),
    toLlvm("convert-cf-to-llvm", "cf."),
    toLlvm("convert-ub-to-llvm", "ub."),
    toLlvm("reconcile-unrealized-casts", "builtin.unrealized_conversion_cast"),
};

} // namespace

llvm::ArrayRef<PassInfo> allPasses() { return kPasses; }

const PassInfo *findPass(llvm::StringRef name) {
  static const auto kByName = [] {
    llvm::StringMap<const PassInfo *> byName;
    for (const PassInfo &pass :
         llvm::concat<const PassInfo>(allPasses(), optimizerPasses()))
      byName.try_emplace(pass.name(), &pass);
    return byName;
  }();
  return kByName.lookup(name);
}

bool lowersTosa(const Pass &pass) {
  const PassInfo *info = findPass(pass.name());
  return info && info->takes == Tosa && info->leaves != Tosa;
}

bool keepsTosa(const Pass &pass) {
  const PassInfo *info = findPass(pass.name());
  return info && info->leaves == Tosa;
}

const PassInfo *findOptimizerPass(llvm::StringRef name) {
  static const llvm::StringMap<const PassInfo *> kByName = [] {
    llvm::StringMap<const PassInfo *> byName;
    for (const PassInfo &row : optimizerPasses())
      byName.try_emplace(row.name(), &row);
    return byName;
  }();
  return kByName.lookup(name);
}

unsigned settingAfter(llvm::ArrayRef<Pass> passes) {
  unsigned setting = 0;
  for (const Pass &pass : passes)
    if (const PassInfo *row = findOptimizerPass(pass.name());
        row && row->takes == Tensors)
      setting |=
          row->adds & (stock::ForLoops | stock::ForallLoops | stock::Vectors);
  return setting;
}

bool endsBelowTosa(llvm::ArrayRef<Pass> passes) {
  const PassInfo *last =
      passes.empty() ? nullptr : findPass(passes.back().name());
  if (!last || lowersTosa(passes.back()))
    return false;
  // Those that work at every level are TOSA's while no lowering has begun.
  return last->takes != Tosa || (llvm::any_of(passes, lowersTosa) &&
                                 !passes.back().name().starts_with("tosa-"));
}

std::vector<std::string> chosenOptionsOf(const Pass &pass) {
  std::vector<std::string> options = pass.options();
  const PassInfo *info = findOptimizerPass(pass.name());
  if (!info)
    info = findPass(pass.name());
  if (info && info->takes != Tosa)
    for (llvm::StringRef fixed : Pass(info->text).options())
      llvm::erase_if(options, [&](llvm::StringRef option) {
        return option.split('=').first == fixed.split('=').first;
      });
  return options;
}

Pass PassInfo::spell(llvm::function_ref<bool()> wanted) const {
  Pass plain = text;
  if (options.empty())
    return plain;
  std::vector<std::string> chosen = plain.options();
  for (llvm::StringRef option : llvm::split(options, ' '))
    if (wanted())
      chosen.push_back(option.str());
  return plain.withOptions(chosen);
}

bool PassInfo::suits(unsigned content) const {
  // A pass sees one function at a time, so it cannot retype a call.
  return (content & worksOn) &&
         !(contract == Contract::ChangesTypes && (content & Calls));
}

} // namespace tosafuzz
