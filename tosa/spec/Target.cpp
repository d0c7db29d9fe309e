#include "tosa/spec/Target.h"

#include "support/Enums.h"

namespace tosafuzz {

/// In the order of Feature.
static constexpr llvm::StringLiteral kNames[] = {
    "pro_int",     "pro_fp",       "int16",  "int4",     "bf16",
    "fp8e4m3",     "fp8e5m2",      "fft",    "variable", "controlflow",
    "doubleround", "inexactround", "dynamic"};

llvm::ArrayRef<Feature> allFeatures() {
  static constexpr auto kAll = enumerators<Feature, std::size(kNames)>();
  return kAll;
}

llvm::StringRef nameOf(Feature feature) {
  return kNames[static_cast<size_t>(feature)];
}

std::optional<Feature> parseFeature(llvm::StringRef name) {
  return findByName(allFeatures(), name);
}

llvm::StringRef nameOf(Level level) {
  return level == Level::EightK ? "8k" : "none";
}

std::optional<Level> parseLevel(llvm::StringRef name) {
  return findByName<Level>({Level::EightK, Level::None}, name);
}

const Limits &limitsOf(Level level) {
  static constexpr Limits kEightK{6, 8192, 8192, 256, 31, 6, 64};
  static constexpr Limits kNone{32, INT32_MAX, INT32_MAX, 2048, 63, 256, 256};
  return level == Level::EightK ? kEightK : kNone;
}

} // namespace tosafuzz
