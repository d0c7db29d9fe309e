#include "tosa/spec/Target.h"

#include "support/Enums.h"
#include "tosa/ir/KeyedTable.h"

#include <limits>

namespace tosafuzz {
namespace {

struct FeatureInfo {
  Feature key;
  llvm::StringLiteral name;
  /// The `profile_supported` entries of the specification's tosa.xml.
  Features profiles = 0;
};

constexpr Features kInteger = featuresOf({Feature::ProInt});
constexpr Features kFloat = featuresOf({Feature::ProFp});

constexpr FeatureInfo kFeatures[] = {
    {Feature::ProInt, "pro_int"},
    {Feature::ProFp, "pro_fp"},
    {Feature::Int16, "int16", kInteger},
    {Feature::Int4, "int4", kInteger},
    {Feature::Bf16, "bf16", kFloat},
    {Feature::Fp8E4M3, "fp8e4m3", kFloat},
    {Feature::Fp8E5M2, "fp8e5m2", kFloat},
    {Feature::Fft, "fft", kFloat},
    {Feature::Variable, "variable", kInteger | kFloat},
    {Feature::ControlFlow, "controlflow", kInteger | kFloat},
    {Feature::DoubleRound, "doubleround", kInteger},
    {Feature::InexactRound, "inexactround", kInteger},
    {Feature::Dynamic, "dynamic", kInteger | kFloat},
    {Feature::Int64, "int64", kInteger | kFloat},
    {Feature::Shape, "shape", kInteger | kFloat}};
static_assert(isIndexedByKey(kFeatures));
static_assert(std::size(kFeatures) <= std::numeric_limits<Features>::digits);

} // namespace

llvm::ArrayRef<SpecVersion> allSpecVersions() {
  static constexpr SpecVersion kAll[] = {kSpec1_0, kSpec1_1Draft};
  return kAll;
}

Features featuresIn(SpecVersion version) {
  return kDefaultFeatures |
         (version < kSpec1_1Draft
              ? 0
              : featuresOf({Feature::Int64, Feature::Shape}));
}

std::string nameOf(SpecVersion version) {
  return std::to_string(version.majorNumber) + "." +
         std::to_string(version.minorNumber) +
         (version == kSpec1_1Draft ? "-draft" : "");
}

std::optional<SpecVersion> parseSpecVersion(llvm::StringRef name) {
  return findByName(allSpecVersions(), name);
}

llvm::ArrayRef<Feature> allFeatures() {
  static constexpr auto kAll = enumerators<Feature, std::size(kFeatures)>();
  return kAll;
}

llvm::StringRef nameOf(Feature feature) {
  return kFeatures[static_cast<size_t>(feature)].name;
}

std::optional<Feature> parseFeature(llvm::StringRef name) {
  return findByName(allFeatures(), name);
}

Features profilesOf(Feature feature) {
  return kFeatures[static_cast<size_t>(feature)].profiles;
}

Features Target::usableFeatures() const {
  Features usable = features & featuresIn(version);
  for (const FeatureInfo &info : kFeatures)
    if (info.profiles != 0 && (features & info.profiles) == 0)
      usable &= ~featuresOf({info.key});
  return usable;
}

llvm::StringRef nameOf(Level level) {
  return level == Level::EightK ? "8k" : "none";
}

std::optional<Level> parseLevel(llvm::StringRef name) {
  return findByName<Level>({Level::EightK, Level::None}, name);
}

const Limits &limitsOf(Level level) {
  static constexpr Limits kEightK{6, 8192, 8192, 256, 31, 6, 64, 16};
  static constexpr Limits kNone{32, INT32_MAX, INT32_MAX, 2048,
                                63, 256,       256,       64};
  return level == Level::EightK ? kEightK : kNone;
}

} // namespace tosafuzz
