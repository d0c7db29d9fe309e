#include "oracles/Verdict.h"

#include "support/Enums.h"

namespace tosafuzz {

/// In the order of Verdict, and of Kind.
static constexpr llvm::StringLiteral kVerdicts[] = {
    "pass", "finding", "disputed", "unpredictable", "invalid", "unsupported"};
static constexpr llvm::StringLiteral kKinds[] = {
    "miscompile",      "crash",           "hang",
    "invalid-ir",      "rejects-valid",   "accepts-invalid",
    "shape-inference", "lowering-missing"};

llvm::ArrayRef<Verdict> allVerdicts() {
  static constexpr auto kAll = enumerators<Verdict, std::size(kVerdicts)>();
  return kAll;
}

llvm::StringRef nameOf(Verdict verdict) {
  return kVerdicts[static_cast<size_t>(verdict)];
}

llvm::ArrayRef<Kind> allKinds() {
  static constexpr auto kAll = enumerators<Kind, std::size(kKinds)>();
  return kAll;
}

llvm::StringRef nameOf(Kind kind) { return kKinds[static_cast<size_t>(kind)]; }

std::optional<Kind> parseKind(llvm::StringRef name) {
  return findByName(allKinds(), name);
}

} // namespace tosafuzz
