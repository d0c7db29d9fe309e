// The elementwise unary operators and the activation functions.

#include "tosa/ops/Call.h"
#include "tosa/ops/Families.h"

#include <numbers>

namespace tosafuzz {
namespace {

using enum Element;

/// An operator with an error bound. `reference` gives the table of special
/// values too. `accuracy` takes a piece and its image under a monotone
/// reference.
template <typename Accuracy>
void approximate(Call &call, double (*reference)(double), Accuracy accuracy,
                 bool hasTable = true) {
  call.unary<FloatSet>([&](const FloatSet &input) {
    FloatSet set;
    forEachPiece(input, [&](Piece x) {
      double first = reference(x.low);
      if (call.options.nominal || (x.isSpecial() && hasTable) ||
          (std::isnan(first) && x.isPoint())) {
        set |= FloatSet::of(call.format.round(first));
        return;
      }
      double last = x.isPoint() ? first : reference(x.high);
      set |= accuracy(x, Piece{std::min(first, last), std::max(first, last)});
    });
    return set;
  });
}

void abs(Call &call) {
  if (call.readsFloats())
    return call.unary<FloatSet>([](const FloatSet &x) {
      FloatSet set = x.atLeast(0);
      set |= (-x).atLeast(0);
      set.specials &= ~FloatSet::MinusZero;
      set.specials |= x.specials & FloatSet::NaN;
      return set;
    });
  call.unary<IntRange>([&](IntRange x) {
    WideRange negated = WideRange(0) - x;
    return call.fit({std::max<Wide>({x.low, negated.low, 0}),
                     std::max<Wide>(x.high, negated.high)});
  });
}

void bitwiseNot(Call &call) {
  call.unary<IntRange>(
      [&](IntRange x) { return truncate(call.element, {~x.high, ~x.low}); });
}

void roundToIntegral(Call &call, double (*reference)(double)) {
  approximate(call, reference, [&](Piece, Piece r) {
    return withinUlps(call.format, r.low, r.high, 0.5, /*exact=*/true);
  });
}

void ceil(Call &call) { roundToIntegral(call, std::ceil); }

void floor(Call &call) { roundToIntegral(call, std::floor); }

void clz(Call &call) {
  int64_t width = bitWidth(call.element);
  call.unary<IntRange>([&](IntRange x) {
    WideRange bits = zeroExtend(call.element, x);
    return IntRange{width - llvm::bit_width(static_cast<uint64_t>(bits.high)),
                    width - llvm::bit_width(static_cast<uint64_t>(bits.low))};
  });
}

/// Sine and cosine are not monotone, but have a slope of at most 1.
FloatSet wave(const Format &format, Piece x, Piece ends, double bound) {
  double reach = (x.high - x.low) / 2;
  if (!std::isfinite(reach))
    return FloatSet::anything();
  return withinBound(format, std::max(ends.low - reach, -1.0),
                     std::min(ends.high + reach, 1.0), bound);
}

double halfPrecision(const Format &format) {
  return 1.0 / static_cast<double>(1 << (format.fractionBits / 2));
}

void cos(Call &call) {
  approximate(call, std::cos, [&](Piece x, Piece r) {
    return wave(call.format, x, r,
                halfPrecision(call.format) * (1 + x.magnitude()));
  });
}

void sin(Call &call) {
  double least = call.format.leastNormal;
  approximate(call, std::sin, [&](Piece x, Piece r) {
    return wave(call.format, x, r,
                std::max(2 * halfPrecision(call.format) *
                             std::max(x.magnitude(), least),
                         std::numbers::pi * least));
  });
}

void exp(Call &call) {
  approximate(call, std::exp, [&](Piece x, Piece r) {
    double factor = expErrorBase(call.format) + 2 * x.magnitude();
    return withinBound(call.format, r.low, r.high,
                       absErrorBound(call.format, r.high, factor));
  });
}

void log(Call &call) {
  approximate(call, std::log, [&](Piece x, Piece r) {
    if (x.low < 0)
      return FloatSet::of(kNaN);
    return withinBound(call.format, r.low, r.high,
                       absErrorBound(call.format, r.magnitude(), 5, 0.5));
  });
}

void logicalNot(Call &call) {
  call.unary<IntRange>(
      [](IntRange x) { return IntRange{1 - x.high, 1 - x.low}; });
}

void checkNegate(Site &site) {
  site.needZeroPoint(1);
  site.needZeroPoint(2);
  sameShape(site);
}

void negate(Call &call) {
  if (call.readsFloats())
    return call.unary<FloatSet>([](const FloatSet &x) { return -x; });
  WideRange zeroPoints = call.parameter(1) + call.parameter(2);
  bool narrow = bitWidth(call.element) < 32;
  call.unary<IntRange>([&](IntRange x) {
    return narrow ? call.saturate(zeroPoints - x) : call.fit(zeroPoints - x);
  });
}

void reciprocal(Call &call) {
  approximate(
      call, [](double x) { return 1 / x; },
      [&](Piece, Piece r) {
        return withinUlps(call.format, r.low, r.high, 1);
      });
}

void rsqrt(Call &call) {
  approximate(
      call, [](double x) { return 1 / std::sqrt(x); },
      [&](Piece x, Piece r) {
        return x.low < 0 ? FloatSet::of(kNaN)
                         : withinUlps(call.format, r.low, r.high, 2);
      });
}

void erf(Call &call) {
  approximate(
      call, std::erf,
      [&](Piece x, Piece r) {
        return withinUlps(call.format, r.low, r.high, 5, x.isSpecial());
      },
      /*hasTable=*/false);
}

void sigmoid(Call &call) {
  approximate(
      call, [](double x) { return 1 / (1 + std::exp(-x)); },
      [&](Piece x, Piece r) {
        double factor = 2 * (1 + x.magnitude());
        return withinBound(call.format, r.low, r.high,
                           absErrorBound(call.format, r.high, factor));
      });
}

void tanh(Call &call) {
  approximate(call, std::tanh, [&](Piece x, Piece r) {
    double factor = 4 * (expErrorBase(call.format) + 2 * x.magnitude());
    return withinBound(call.format, r.low, r.high,
                       absErrorBound(call.format, r.magnitude(), factor, 0.5));
  });
}

void checkClamp(Site &site) {
  sameShape(site);
  const Tensor &min = *site.attrs.tensor(Attr::MinVal);
  const Tensor &max = *site.attrs.tensor(Attr::MaxVal);
  Element element = site.in[0].element;
  for (const Tensor *bound : {&min, &max})
    if (bound->element() != element || bound->size() != 1)
      return site.errorIf(true, "attribute.type", "min_val or max_val");
  bool reversed = isFloat(element) ? max.floatAt(0) < min.floatAt(0)
                                   : max.intAt(0) < min.intAt(0);
  if (reversed)
    site.errorIf(true, "clamp.order",
                 formatElement(min, 0) + " > " + formatElement(max, 0));
  site.errorIf(isFloat(element) &&
                   std::isunordered(min.floatAt(0), max.floatAt(0)),
               "clamp.not-nan");
}

void clamp(Call &call) {
  bool ignoreNan = call.ignoresNan();
  withEntryOf(call.element, [&]<typename Entry>(Entry) {
    auto min = call.entry<Entry>(Allowed(*call.attrs.tensor(Attr::MinVal)), 0);
    auto max = call.entry<Entry>(Allowed(*call.attrs.tensor(Attr::MaxVal)), 0);
    call.unary<Entry>([&](const Entry &x) {
      return applyMin(applyMax(x, min, ignoreNan), max, ignoreNan);
    });
  });
}

} // namespace

void addUnaryOps(Table &table) {
  auto add = [&](Op op, void (*run)(Call &), const TypeList &types,
                 llvm::StringRef operand = "input1") {
    table.add(op, Family::Unary, {{operand}}, sameShape, run).rows(types);
  };
  add(Op::Abs, abs, TypeList{I32} + floats() + beyondSpec({I8, I16, I64}));
  add(Op::BitwiseNot, bitwiseNot,
      TypeList{I8, I16, I32, I64, U8, U16, U32} + beyondSpec({Bool}));
  add(Op::Ceil, ceil, floats());
  add(Op::Clz, clz, {I32, I64});
  add(Op::Cos, cos, floats());
  add(Op::Exp, exp, floats());
  add(Op::Floor, floor, floats());
  add(Op::Log, log, floats());
  add(Op::LogicalNot, logicalNot, {Bool});
  add(Op::Reciprocal, reciprocal, floats());
  add(Op::Rsqrt, rsqrt, floats());
  add(Op::Sin, sin, floats());
  add(Op::Erf, erf, floats(), "input");
  add(Op::Sigmoid, sigmoid, floats(), "input");
  add(Op::Tanh, tanh, floats(), "input");
  table
      .add(Op::Negate, Family::Unary,
           {{"input1"}, zeroPoint("input1_zp"), zeroPoint("output_zp")},
           checkNegate, negate)
      .rows(TypeList{I8, I16, I32, I64} + floats());
  table.add(Op::Clamp, Family::Unary, {{"input"}}, checkClamp, clamp)
      .attrs({Attr::MinVal, Attr::MaxVal, Attr::NanMode})
      .rows(TypeList{I8, {I16, with({Feature::Int16})}} + floats() +
            beyondSpec({I32, I64, U8, U16, U32}));
}

} // namespace tosafuzz
