// CAST and RESCALE, and the dialect's apply_scale.

#include "tosa/ops/Families.h"
#include "tosa/ops/Scale.h"

namespace tosafuzz {
namespace {

using enum Element;

void castFloat(Call &call) {
  if (isFloat(call.element))
    return call.unary<FloatSet>([&](const FloatSet &x) {
      if (call.options.nominal)
        return FloatSet::of(call.format.round(
            x.isSingle() ? x.single() : x.pick(formatOf(F64))));
      return converted(call.format, x);
    });
  call.unary<FloatSet>([&](const FloatSet &x) {
    if (call.element == Bool)
      return IntRange{!x.may(FloatSet::Zeros), !x.must(FloatSet::Zeros)};
    if (x.may(FloatSet::NaN))
      call.unpredictable("cast.not-nan", x.isSingle(), "the input is NaN");
    auto nearest = [](double value) {
      // Anything larger saturates in every type.
      if (std::abs(value) < 0x1p63)
        return Wide{std::llrint(value)};
      return value < 0 ? -(Wide{1} << 64) : Wide{1} << 64;
    };
    Wide low = nearest(x.min());
    return call.saturate({low, x.isSingle() ? low : nearest(x.max())});
  });
}

void castInteger(Call &call) {
  if (isFloat(call.element))
    return call.unary<IntRange>([&](IntRange x) {
      auto low = static_cast<double>(x.low), high = static_cast<double>(x.high);
      if (call.options.nominal)
        return FloatSet::of(call.format.round(low));
      return withinUlps(call.format, low, high, 0.5, std::abs(low) < 0x1p53);
    });
  call.unary<IntRange>([&](IntRange x) {
    if (call.element == Bool)
      return IntRange{x.low > 0 || x.high < 0, x.low != 0 || x.high != 0};
    return truncate(call.element, x);
  });
}

void cast(Call &call) {
  call.readsFloats() ? castFloat(call) : castInteger(call);
}

Needs castNeeds(Element from, Element to) {
  auto isInteger = [](Element e) { return e == I8 || e == I16 || e == I32; };
  auto isWide = [](Element e) { return e == F16 || e == BF16 || e == F32; };
  auto isFp8 = [](Element e) { return e == F8E4M3 || e == F8E5M2; };
  if (from == to)
    return {};
  for (auto [a, b] : {std::pair(from, to), std::pair(to, from)}) {
    if (isInteger(a) && (isInteger(b) || b == Bool))
      return with({Feature::ProInt});
    if ((isInteger(a) || a == F32) && isWide(b))
      return Typed(b).needs;
    if (isFp8(a) && b == BF16)
      return {static_cast<Features>(Typed(a).needs[0] | Typed(b).needs[0])};
    if (isFp8(a) && isWide(b))
      return Typed(a).needs;
  }
  return {};
}

void checkRescaleZeroPoint(Site &site, size_t operand, bool isUnsigned) {
  site.needLength(operand, 1);
  Size zero = site.in[operand].entry(0);
  unsigned width = bitWidth(site.in[operand].element);
  if (width == 16 && isUnsigned)
    site.errorIf(zero != 0 && zero != 32768 && zero != -32768,
                 "zero-point.unsigned-16");
  else if (width != 8)
    site.errorIf(zero != 0, "zero-point.zero");
}

void checkRescale(Site &site) {
  const Known &input = site.in[0];
  bool scale32 = site.attrs.flag(Attr::Scale32),
       perChannel = site.attrs.flag(Attr::PerChannel),
       inputUnsigned = site.attrs.flag(Attr::InputUnsigned),
       outputUnsigned = site.attrs.flag(Attr::OutputUnsigned);
  llvm::StringRef mode = site.attrs.text(Attr::RoundingMode);
  checkRescaleZeroPoint(site, 3, inputUnsigned);
  checkRescaleZeroPoint(site, 4, outputUnsigned);
  site.errorIf(scale32 && input.element == I48, "rescale.scale32-i48");
  site.errorIf(!scale32 && mode == "DOUBLE_ROUND", "rescale.double-round");
  site.errorIf(inputUnsigned && outputUnsigned, "rescale.both-unsigned");
  site.errorIf((inputUnsigned || outputUnsigned) &&
                   std::max(bitWidth(input.element),
                            bitWidth(site.resultElement())) > 16,
               "rescale.unsigned-width");
  site.errorIf(perChannel && input.rank() == 0, "rescale.per-channel-rank");
  Size channels = perChannel ? input.dim(std::ssize(input.shape) - 1) : 1;
  site.needLength(1, channels);
  site.needLength(2, channels.known ? channels : site.in[1].dim(0));
  site.errorIf(site.target && mode != "SINGLE_ROUND" &&
                   !site.target->has(mode == "DOUBLE_ROUND"
                                         ? Feature::DoubleRound
                                         : Feature::InexactRound),
               "target.rounding-mode", mode);
  if (const Tensor *multipliers = site.in[1].value)
    for (int64_t multiplier : multipliers->words())
      site.errorIf(multiplier < 0, "scale.multiplier", llvm::Twine(multiplier));
  if (const Tensor *shifts = site.in[2].value)
    for (int64_t shift : shifts->words())
      site.errorIf(shift < 2 || shift > 62, "scale.shift", llvm::Twine(shift));
  sameShape(site);
}

/// The integers that INEXACT_ROUND allows, before they are clipped.
WideRange roundInexactly(WideRange value, Scale scale, int64_t zeroPoint) {
  auto end = [&](Wide x, double direction) {
    double reference = std::ldexp(static_cast<double>(x) * scale.multiplier,
                                  static_cast<int>(-scale.shift));
    double bound =
        0.5 +
        (3 * std::abs(reference) + std::abs(reference + zeroPoint)) * 0x1p-24;
    return reference + direction * bound + zeroPoint;
  };
  return {static_cast<Wide>(std::ceil(end(value.low, -1))),
          static_cast<Wide>(std::floor(end(value.high, 1)))};
}

/// The usual RESCALE of a model, several times as fast: exact, signed values
/// and a 32-bit scale. Nothing if that is not the case, or a REQUIRE is close.
std::optional<Tensor> rescalePlainly(const Call &call, Scale scale) {
  const Tensor *input = call.in(0).exact();
  if (!input || input->isSplat() || !scale.is32 ||
      bitWidth(input->element()) > 32)
    return std::nullopt;
  std::vector<Scale> scales(call.in(1).size(), scale);
  for (auto [channel, each] : llvm::enumerate(scales)) {
    each.multiplier = call.parameter(1, channel);
    each.shift = call.parameter(2, channel);
    if (each.multiplier < 0 || each.shift < 2 || each.shift > 62)
      return std::nullopt;
  }
  int64_t inputZero = call.parameter(3), outputZero = call.parameter(4);
  int64_t least = minOf(call.element), most = maxOf(call.element);
  std::vector<int64_t> words = input->words();
  bool isClose = false;
  for (int64_t *word = words.data(), *end = word + words.size(); word != end;)
    for (const Scale &each : scales) {
      int64_t value = *word - inputZero;
      isClose |= std::abs(value) >> (each.shift - 1) != 0;
      *word++ = std::clamp(scaledBy(value, each) + outputZero, least, most);
    }
  if (isClose)
    return std::nullopt;
  return Tensor::ofWords(call.element, call.shape, std::move(words));
}

void rescale(Call &call) {
  Element from = call.in(0).element(), to = call.element;
  bool inputUnsigned = call.attrs.flag(Attr::InputUnsigned),
       outputUnsigned = call.attrs.flag(Attr::OutputUnsigned);
  if ((isUnsigned(from) && !inputUnsigned) ||
      (isUnsigned(to) && !outputUnsigned))
    return call.unsupported("an unsigned type has no unsigned flag");
  auto extend = [](Element element, bool isUnsigned, WideRange value) {
    return isUnsigned ? zeroExtend(element, value) : value;
  };
  WideRange inputZero = extend(from, inputUnsigned, call.parameter(3));
  int64_t outputZero = extend(to, outputUnsigned, call.parameter(4)).low;
  int64_t least = outputUnsigned ? 0 : minOf(to);
  int64_t most = outputUnsigned ? (1 << bitWidth(to)) - 1 : maxOf(to);
  llvm::StringRef mode = call.attrs.text(Attr::RoundingMode);
  bool inexact = mode == "INEXACT_ROUND" && !call.options.nominal;
  Scale scale{0, 0, call.attrs.flag(Attr::Scale32), mode == "DOUBLE_ROUND"};
  int64_t channels = call.in(1).size();

  if (!inexact && !inputUnsigned && !outputUnsigned)
    if (std::optional<Tensor> result = rescalePlainly(call, scale))
      return call.yield(Allowed(std::move(*result)));

  int64_t channel = 0;
  call.generate([&](int64_t i) {
    WideRange value =
        extend(from, inputUnsigned, call.in(0).rangeAt(i)) - inputZero;
    scale.multiplier = call.parameter(1, channel);
    scale.shift = call.parameter(2, channel);
    channel = channel + 1 == channels ? 0 : channel + 1;
    WideRange result =
        call.require(WideRange(outputZero) + applyScale(call, value, scale),
                     INT32_MIN, INT32_MAX, "integer.overflow");
    if (inexact)
      result = roundInexactly(value, scale, outputZero);
    IntRange clipped = result.clip(least, most);
    return outputUnsigned ? truncate(to, clipped) : clipped;
  });
}

void checkApplyScale(Site &site) {
  for (const Known &operand : site.in) {
    site.errorIf(operand.rank() != site.in[0].rank(), "operand.rank");
    for (size_t i = 0; i < operand.shape.size(); ++i)
      site.same(operand.dim(i), site.in[0].dim(i));
  }
  sameShape(site);
}

void applyScaleOp(Call &call) {
  llvm::StringRef mode = call.attrs.text(Attr::RoundingMode);
  if (mode == "INEXACT_ROUND" || !call.in(1).exact() || !call.in(2).exact())
    return call.unsupported("the scale is not exact");
  call.generate([&](int64_t i) {
    return applyScale(call, call.in(0).rangeAt(i),
                      {call.parameter(1, i), call.parameter(2, i), true,
                       mode == "DOUBLE_ROUND"});
  });
}

} // namespace

void addConversionOps(Table &table) {
  Definition &casts =
      table.add(Op::Cast, Family::Conversion, {{"input"}}, sameShape, cast);
  for (Element from : allElements())
    for (Element to : allElements())
      if (from != Index && to != Index && (to != I4 || from == I4))
        casts.row({{from}, to, {}, castNeeds(from, to)});

  Definition &rescales =
      table
          .add(Op::Rescale, Family::Conversion,
               {{"input"},
                {"multiplier", Role::Parameter, Meaning::Multiplier},
                {"shift", Role::Parameter},
                zeroPoint("input_zp"),
                zeroPoint("output_zp")},
               checkRescale, rescale)
          .attrs({Attr::Scale32, Attr::RoundingMode, Attr::PerChannel,
                  Attr::InputUnsigned, Attr::OutputUnsigned});
  for (Element from : {I8, I16, I32, I48})
    for (Element to : {I8, I16, I32})
      rescales.row({{from, I32, I8, from, to}, to, {}, Typed(from).needs});
  for (Element to : {I48, I64})
    rescales.row({{I32, I32, I8, I32, to}, to});
  // The zero point of an unsigned type is written unsigned or signless.
  for (auto [type, zero] : {std::pair(U8, U8), std::pair(U8, I8),
                            std::pair(U16, U16), std::pair(U16, I16)})
    for (Element other : {I8, I16})
      rescales.row({{type, I32, I8, zero, other}, other})
          .row({{other, I32, I8, other, zero}, type});

  table
      .add(Op::ApplyScale, Family::Conversion,
           {{"value"}, {"multiplier"}, {"shift"}}, checkApplyScale,
           applyScaleOp)
      .attrs({Attr::RoundingMode})
      .row({{I32, I32, I8}, I32});
}

} // namespace tosafuzz
