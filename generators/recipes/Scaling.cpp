// Recipes for RESCALE and `apply_scale`. The scale is fitted to the input, so
// that no REQUIRE breaks and the results do not all saturate.

#include "generators/recipes/Recipes.h"

#include <algorithm>

namespace tosafuzz {
namespace {

struct Scales {
  std::vector<int64_t> multipliers;
  std::vector<int64_t> shifts;
};

/// The bits that the largest input takes, less the zero point.
int64_t magnitudeBits(const Allowed &input, int64_t mask, int64_t zeroPoint) {
  uint64_t bits = 0;
  for (int64_t i = 0; i < input.size(); ++i) {
    IntRange range = input.rangeAt(i);
    for (int64_t end : {range.low, range.high}) {
      int64_t value = (end & mask) - (zeroPoint & mask);
      bits |= value < 0 ? ~value : value;
    }
  }
  return std::bit_width(bits);
}

Scales drawScales(Builder &b, const Draft &draft, int64_t count,
                  int64_t inputBits, Element multiplierType) {
  Random &random = b.random;
  int64_t width = bitWidth(multiplierType) - 1;
  int64_t outputBits = std::min(bitWidth(draft.row.result), 32U) - 1;
  Scales scales;
  for (int64_t i = 0; i < count; ++i) {
    // A power of two makes rounding ties common.
    int64_t multiplier = int64_t{1} << (width - 1);
    int64_t shift = width - 1;
    if (!draft.noOp) {
      if (random.chance(0.4))
        multiplier += random.below(multiplier);
      else if (random.chance(0.4))
        multiplier =
            drawWord(multiplierType, drawFlavor(0.7, random), {0}, random);
      int64_t unitShift = std::bit_width<uint64_t>(multiplier) - 1;
      shift = unitShift + std::max<int64_t>(inputBits - outputBits, 0) +
              random.between(-2, 4);
      if (random.chance(0.15))
        shift = random.pick<int64_t>(
            {2, 30, 31, 32, 33, 62, random.between(2, 62)});
    }
    int64_t least = multiplierType == Element::I32
                        ? inputBits + 1
                        : inputBits + std::bit_width<uint64_t>(multiplier) - 31;
    scales.multipliers.push_back(multiplier);
    scales.shifts.push_back(std::clamp<int64_t>(std::max(shift, least), 2, 62));
  }
  return scales;
}

void drawRoundingMode(Builder &b, Node &node, bool scale32) {
  const Target &target = b.options.target;
  llvm::StringRef mode = "SINGLE_ROUND";
  if (scale32 && target.has(Feature::DoubleRound) && b.random.chance(0.45))
    mode = "DOUBLE_ROUND";
  else if (node.op == Op::Rescale && target.has(Feature::InexactRound) &&
           b.random.chance(0.05))
    mode = "INEXACT_ROUND";
  setKeyword(node, Attr::RoundingMode, mode);
}

Tensor drawZeroPoint(Builder &b, const Draft &draft, Element element,
                     bool isUnsignedSide) {
  if (draft.noOp || b.random.chance(policy::kZeroPointOfZero))
    return splatOf(element, {1}, 0);
  if (bitWidth(element) == 8)
    return drawTensor(element, {1}, drawFlavor(0.6, b.random), {}, b.random);
  return splatOf(element, {1},
                 bitWidth(element) == 16 && isUnsignedSide ? 32768 : 0);
}

} // namespace

bool draftRescale(Builder &b, Draft &draft) {
  Random &random = b.random;
  Element from = b.element(draft.input);
  Element to = draft.row.result;
  bool unsignedInput = isUnsigned(from);
  bool unsignedOutput = isUnsigned(to);
  if (bitWidth(from) <= 16 && bitWidth(to) <= 16 && !unsignedInput &&
      !unsignedOutput && random.chance(0.5))
    (random.chance(0.5) ? unsignedInput : unsignedOutput) = true;
  bool scale32 = bitWidth(from) <= 32 && random.chance(0.7);
  bool perChannel = !draft.shape.empty() && random.chance(0.35);

  Tensor inputZp =
      drawZeroPoint(b, draft, draft.row.operands[3], unsignedInput);
  Tensor outputZp =
      drawZeroPoint(b, draft, draft.row.operands[4], unsignedOutput);
  int64_t mask = unsignedInput ? (int64_t{1} << bitWidth(from)) - 1 : -1;
  int64_t channels = perChannel ? draft.shape.back() : 1;
  Element multiplierType = scale32 ? Element::I32 : Element::I16;
  Scales scales =
      drawScales(b, draft, random.chance(b.style.splat) ? 1 : channels,
                 magnitudeBits(b.allowed(draft.input), mask, inputZp.intAt(0)),
                 multiplierType);

  draft.node.operands = {
      draft.input,
      b.parameter(
          Tensor::ofInts(multiplierType, {channels}, scales.multipliers)),
      b.parameter(Tensor::ofInts(Element::I8, {channels}, scales.shifts)),
      b.parameter(inputZp), b.parameter(outputZp)};
  draft.node.attrs.set(Attr::Scale32, scale32)
      .set(Attr::PerChannel, perChannel)
      .set(Attr::InputUnsigned, unsignedInput)
      .set(Attr::OutputUnsigned, unsignedOutput);
  drawRoundingMode(b, draft.node, scale32);
  return true;
}

bool draftApplyScale(Builder &b, Draft &draft) {
  Element multiplierType = draft.row.operands[1];
  Scales scales = drawScales(
      b, draft, b.random.chance(b.style.splat) ? 1 : elementCount(draft.shape),
      magnitudeBits(b.allowed(draft.input), -1, 0), multiplierType);
  draft.node.operands = {
      draft.input,
      b.leaf(Tensor::ofInts(multiplierType, draft.shape, scales.multipliers)),
      b.leaf(Tensor::ofInts(Element::I8, draft.shape, scales.shifts))};
  drawRoundingMode(b, draft.node, multiplierType == Element::I32);
  return true;
}

} // namespace tosafuzz
