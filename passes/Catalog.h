// MLIR's passes that pipelines are made of, and what each needs in a program in
// order to have work to do.

#pragma once

#include "passes/Pass.h"
#include "tosa/ir/Program.h"

namespace tosafuzz::stock {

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

unsigned contentOf(const Program &program);

struct PassInfo {
  llvm::StringLiteral text;
  double weight = 1;
  Content worksOn = Anything;
  /// Separated by spaces.
  llvm::StringLiteral options = "";
};

inline constexpr llvm::StringLiteral kNarrowingOptions =
    "aggressive-rewrite=true convert-function-boundaries=true";

inline constexpr PassInfo kCanonicalize = {
    "canonicalize", 10, Anything, "top-down=false region-simplify=aggressive"};

/// From TOSA to TOSA. Inlining and SCCP run the folders in orders of their own.
inline constexpr PassInfo kTosaPasses[] = {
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
inline constexpr PassInfo kTypePasses[] = {
    {"func.func(tosa-narrow-i64-to-i32)", 1, WideIntegers, kNarrowingOptions},
    {"func.func(tosa-narrow-f64-to-f32)", 1, WideFloats, kNarrowingOptions},
    {"func.func(tosa-convert-integer-type-to-signless)", 1, UnsignedIntegers},
};

// `tosa-to-linalg` must find nothing that the passes before it lower, and it
// leaves reshapes. Any conversion may fold to a `tosa.const`, so Arith is last.
inline constexpr PassInfo kToMlProgram = {"tosa-to-mlprogram", 1, Variables};
inline constexpr PassInfo kToScf = {"func.func(tosa-to-scf)", 1, Structured};
inline constexpr PassInfo kDecompose = {
    "func.func(tosa-optional-decompositions)", 1, TransposedConvolutions};
inline constexpr PassInfo kToNamed = {"func.func(tosa-to-linalg-named)", 1,
                                      Named,
                                      "prefer-conv2d-kernel-layout-hwcf=true"};
inline constexpr PassInfo kToLinalg = {
    "func.func(tosa-to-linalg)", 1, Anything,
    "disable-tosa-decompositions=true aggressive-reduce-constant=true"};
inline constexpr PassInfo kToTensor = {"func.func(tosa-to-tensor)"};
inline constexpr PassInfo kToArith = {
    "func.func(tosa-to-arith{include-apply-rescale=true})", 1, Anything,
    "use-32-bit=true"};
inline constexpr PassInfo kLowering[] = {
    kToMlProgram, kToScf, kDecompose, kToNamed, kToLinalg, kToTensor, kToArith};

inline constexpr PassInfo kResolveSizes = {
    "resolve-ranked-shaped-type-result-dims", 1};

inline constexpr PassInfo kTensorPasses[] = {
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
    kResolveSizes,
    {"int-range-optimizations", 1},
    {"linalg-specialize-generic-ops", 1},
    {"eliminate-empty-tensors", 0.5},
};

inline constexpr llvm::StringLiteral kBufferize =
    "one-shot-bufferize{bufferize-function-boundaries=true "
    "allow-return-allocs-from-loops=true "
    "function-boundary-type-conversion=identity-layout-map}";

/// What `buffer-deallocation-pipeline` stands for, so that one can be blamed.
inline constexpr llvm::StringLiteral kDeallocation[] = {
    "ownership-based-buffer-deallocation", "canonicalize",
    "buffer-deallocation-simplification", "bufferization-lower-deallocations"};

inline constexpr PassInfo kLoopForms[] = {{"convert-linalg-to-loops"},
                                          {"convert-linalg-to-affine-loops"},
                                          {"convert-linalg-to-parallel-loops"}};

inline constexpr PassInfo kLoopPasses[] = {{"canonicalize", 2},
                                           {"cse"},
                                           {"loop-invariant-code-motion"},
                                           {"fold-memref-alias-ops"}};

/// The pass with each of its options that `wanted` accepts.
Pass spell(const PassInfo &pass, llvm::function_ref<bool()> wanted);

bool suits(const PassInfo &pass, unsigned content);

} // namespace tosafuzz::stock
