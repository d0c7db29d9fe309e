// The profiles, extensions and level that a program is held to.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <initializer_list>
#include <optional>

namespace tosafuzz {

/// A profile or an extension.
enum class Feature : uint8_t {
  ProInt,
  ProFp,
  Int16,
  Int4,
  Bf16,
  Fp8E4M3,
  Fp8E5M2,
  Fft,
  Variable,
  ControlFlow,
  DoubleRound,
  InexactRound,
  Dynamic,
};

llvm::ArrayRef<Feature> allFeatures();
/// As `tosa-attach-target` spells it: "pro_int", "fp8e4m3".
llvm::StringRef nameOf(Feature feature);
std::optional<Feature> parseFeature(llvm::StringRef name);
inline bool isProfile(Feature feature) { return feature <= Feature::ProFp; }

/// A set of features, one bit each.
using Features = uint16_t;
constexpr Features featuresOf(std::initializer_list<Feature> features) {
  Features bits = 0;
  for (Feature feature : features)
    bits |= 1U << static_cast<unsigned>(feature);
  return bits;
}
inline constexpr Features kAllFeatures = featuresOf({Feature::Dynamic}) * 2 - 1;

enum class Level : uint8_t { EightK, None };

/// "8k" or "none".
llvm::StringRef nameOf(Level level);
std::optional<Level> parseLevel(llvm::StringRef name);

struct Limits {
  int64_t rank, kernel, stride, scale, log2Size, nesting, listSize;
};
const Limits &limitsOf(Level level);

struct Target {
  Features features = kAllFeatures;
  Level level = Level::EightK;

  bool has(Feature feature) const {
    return (features & featuresOf({feature})) != 0;
  }
  bool operator==(const Target &) const = default;
};

} // namespace tosafuzz
