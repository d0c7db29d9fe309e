// The table of MLIR's passes: all that tosafuzz knows about any of them. To add
// a pass, add a row in Catalog.cpp.

#pragma once

#include "passes/Content.h"
#include "passes/Pass.h"

namespace tosafuzz {

/// How far a program has been lowered.
enum class IRLevel : uint8_t {
  Tosa,
  /// Linalg, Tensor, Arith and SCF, on tensors.
  Tensors,
  /// Linalg on memrefs.
  Buffers,
  Loops,
  Llvm,
};

/// What a pass's documentation promises of a program's results.
enum class Contract : uint8_t {
  Exact,
  /// These two may change float results, and keep all others.
  MayReassociate,
  MayApproximate,
  /// It keeps the meaning only if every value fits its new type.
  ChangesTypes,
};

struct TypeChange {
  Element from;
  Element to;
};

struct PassInfo {
  /// With its anchor, and the options that it always gets.
  llvm::StringLiteral text;
  IRLevel takes = IRLevel::Tosa;
  IRLevel leaves = takes;
  /// How often it is drawn, among the rows with the same levels. With 0 it is
  /// only a step of the standard lowering.
  double weight = 0;
  unsigned worksOn = stock::Anything;
  /// Those that it may get, separated by spaces. Here and in `text`, a value
  /// may be drawn: see Options.h.
  llvm::StringLiteral options = "";
  Contract contract = Contract::Exact;
  llvm::ArrayRef<TypeChange> typeChanges;
  /// Set for a step of the standard lowering. The step has work to do when the
  /// name of some operation starts with one of these space-separated words, or
  /// else when it is one of the three constants below and the IR has such a
  /// thing.
  llvm::StringLiteral lowers = "";

  /// The trait by which its documentation says that it decides what it may do
  /// to an operation. If that goes wrong, the operation's declaration is at
  /// fault.
  llvm::StringLiteral trusts = "";

  /// For Contract::MayApproximate, the operators whose results it may change.
  llvm::ArrayRef<Op> approximates;

  /// The linked MLIR lacks it, and LLVM's main has it.
  bool isNew = false;

  // The rest is for the `optimizer` oracle's pipelines.
  /// It runs at every level below TOSA, whatever `takes` says.
  bool atAnyLevel = false;
  /// The stock::Content that it may bring in, that it does away with, and that
  /// its documentation does not allow in its input.
  unsigned adds = 0;
  unsigned removes = 0;
  unsigned forbids = 0;
  /// On tensors, about how many slices it makes of each one. Bufferization
  /// compares them all, which soon takes minutes.
  unsigned slices = 1;
  /// The names of passes that give it work, separated by spaces.
  llvm::StringLiteral enabledBy = "";

  static constexpr llvm::StringLiteral kTensors = "<tensors>";
  static constexpr llvm::StringLiteral kTensorArithmetic = "<arith on tensors>";
  static constexpr llvm::StringLiteral kFp8 = "<fp8>";

  /// "tosa-to-arith".
  llvm::StringRef name() const { return passNameIn(text); }
  /// With each of its options that `wanted` accepts.
  Pass spell(llvm::function_ref<bool()> wanted) const;
  /// Whether it has work in a program with that stock::contentOf.
  bool suits(unsigned content) const;
};

/// A pass that runs at several levels has a row for each. The steps of the
/// standard lowering are in the order in which they run.
llvm::ArrayRef<PassInfo> allPasses();

/// The further rows that only the `optimizer` oracle draws: those of
/// OptimizerPasses.cpp.
llvm::ArrayRef<PassInfo> optimizerPasses();
const PassInfo *findOptimizerPass(llvm::StringRef name);

/// The first row of that name, or null for a pass that is not in the table.
const PassInfo *findPass(llvm::StringRef name);

/// Whether the table says that the pass turns TOSA into something else, or that
/// it does not. Neither holds for a user's own pass.
bool lowersTosa(const Pass &pass);
bool keepsTosa(const Pass &pass);

/// Whether some of the passes have made loops or vectors of whole operators, as
/// stock::Content. Later passes then meet very different IR.
unsigned settingAfter(llvm::ArrayRef<Pass> passes);

/// Whether the last of the passes works on what TOSA has been lowered to.
bool endsBelowTosa(llvm::ArrayRef<Pass> passes);
/// The options that a pass has beyond those that its row always gives it.
std::vector<std::string> chosenOptionsOf(const Pass &pass);

/// The names of the passes that play a part of their own.
namespace stock {
/// It runs every fold and every canonicalization pattern.
inline constexpr llvm::StringLiteral kCanonicalize = "canonicalize";
inline constexpr llvm::StringLiteral kInferShapes = "tosa-infer-shapes";
inline constexpr llvm::StringLiteral kAttachTarget = "tosa-attach-target";
inline constexpr llvm::StringLiteral kRunSchedule = "transform-interpreter";
inline constexpr llvm::StringLiteral kValidate = "tosa-validate";

/// What `buffer-deallocation-pipeline` stands for, so that one can be blamed.
inline constexpr llvm::StringLiteral kDeallocation[] = {
    "ownership-based-buffer-deallocation", "canonicalize",
    "buffer-deallocation-simplification", "bufferization-lower-deallocations"};
} // namespace stock

} // namespace tosafuzz
