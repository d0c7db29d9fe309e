// The version of the specification, and the profiles, extensions and level that
// a program is held to.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <compare>
#include <initializer_list>
#include <optional>
#include <string>

namespace tosafuzz {

/// A version of the specification. A later one compares greater.
struct SpecVersion {
  uint8_t majorNumber = 1;
  uint8_t minorNumber = 0;

  auto operator<=>(const SpecVersion &) const = default;
};

/// The default, and the meaning of every stored case that names no version.
inline constexpr SpecVersion kSpec1_0{1, 0};
/// The parts of the draft that docs/draft.md lists.
inline constexpr SpecVersion kSpec1_1Draft{1, 1};

/// The versions that the operator table describes.
llvm::ArrayRef<SpecVersion> allSpecVersions();
/// "1.0" or "1.1-draft".
std::string nameOf(SpecVersion version);
std::optional<SpecVersion> parseSpecVersion(llvm::StringRef name);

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
  // Since 1.1.
  Int64,
  Shape,
};

/// A set of features, one bit each.
using Features = uint64_t;
constexpr Features featuresOf(std::initializer_list<Feature> features) {
  Features bits = 0;
  for (Feature feature : features)
    bits |= Features{1} << static_cast<unsigned>(feature);
  return bits;
}

/// Every feature of version 1.0. A stored case that names no target means
/// exactly these, so a feature of a later version is never added here.
inline constexpr Features kDefaultFeatures =
    featuresOf({Feature::ProInt, Feature::ProFp, Feature::Int16, Feature::Int4,
                Feature::Bf16, Feature::Fp8E4M3, Feature::Fp8E5M2, Feature::Fft,
                Feature::Variable, Feature::ControlFlow, Feature::DoubleRound,
                Feature::InexactRound, Feature::Dynamic});

/// Every feature of that version.
Features featuresIn(SpecVersion version);

llvm::ArrayRef<Feature> allFeatures();
/// As `tosa-attach-target` spells it: "pro_int", "fp8e4m3".
llvm::StringRef nameOf(Feature feature);
std::optional<Feature> parseFeature(llvm::StringRef name);
/// The profiles that an extension extends, of which a target needs at least
/// one: PRO-FP for EXT-BF16. Empty for a profile.
Features profilesOf(Feature feature);
inline bool isProfile(Feature feature) { return profilesOf(feature) == 0; }

enum class Level : uint8_t { EightK, None };

/// "8k" or "none".
llvm::StringRef nameOf(Level level);
std::optional<Level> parseLevel(llvm::StringRef name);

/// A level's MAX_RANK, MAX_KERNEL, MAX_STRIDE, MAX_SCALE, MAX_LOG2_SIZE,
/// MAX_NESTING, MAX_TENSOR_LIST_SIZE and MAX_SHAPE_LEN.
struct Limits {
  int64_t rank, kernel, stride, scale, log2Size, nesting, listSize, shapeLength;
};
const Limits &limitsOf(Level level);

struct Target {
  /// As the user or the file listed them. An extension among them counts only
  /// beside one of its profiles.
  Features features = kDefaultFeatures;
  Level level = Level::EightK;
  SpecVersion version = kSpec1_0;

  /// The listed features, less the extensions that lack their profile or their
  /// version.
  Features usableFeatures() const;
  /// Whether a program may use the feature.
  bool has(Feature feature) const {
    return (usableFeatures() & featuresOf({feature})) != 0;
  }
  /// Whether the feature is listed, usable or not.
  bool lists(Feature feature) const {
    return (features & featuresOf({feature})) != 0;
  }
  bool operator==(const Target &) const = default;
};

} // namespace tosafuzz
