// The elementwise binary operators, and TABLE.

#include "tosa/ops/Call.h"
#include "tosa/ops/Families.h"

namespace tosafuzz {
namespace {

using enum Element;

/// The image of two pieces under a function that is monotone in each argument.
/// A corner that is NaN is only approached, unless all are.
template <typename Function>
Piece image(Piece a, Piece b, Function function) {
  double first = function(a.low, b.low);
  if (a.isPoint() && b.isPoint())
    return {first, first};
  Piece hull{kInfinity, -kInfinity};
  for (double corner : {first, function(a.low, b.high), function(a.high, b.low),
                        function(a.high, b.high)})
    hull = {std::min(hull.low, corner), std::max(hull.high, corner)};
  return hull.low <= hull.high ? hull : Piece{kNaN, kNaN};
}

/// The union of `accuracy` over all pairs of pieces.
template <typename Accuracy>
FloatSet overPieces(const FloatSet &a, const FloatSet &b, Accuracy accuracy) {
  FloatSet set;
  forEachPiece(a, [&](Piece x) {
    forEachPiece(b, [&](Piece y) { set |= accuracy(x, y); });
  });
  return set;
}

/// ADD, SUB and MUL. `isExact` says whether the host's result was not rounded.
template <typename Function, typename IsExact>
void arithmetic(Call &call, Function function, IsExact isExact) {
  double ulps = call.options.lenient && call.element == BF16 ? 1 : 0.5;
  auto isNonFinite = [](Piece x) { return x.isSpecial() && x.low != 0; };
  call.binary<FloatSet>([&](const FloatSet &a, const FloatSet &b) {
    return overPieces(a, b, [&](Piece x, Piece y) {
      Piece r = image(x, y, function);
      if (call.options.nominal || isNonFinite(x) || isNonFinite(y))
        return FloatSet::of(call.format.round(r.low));
      return withinUlps(call.format, r.low, r.high, ulps,
                        r.isPoint() && isExact(x, y, r.low));
    });
  });
}

bool isExactSum(double x, double y, double sum) {
  return sum - x == y && sum - y == x;
}

void add(Call &call) {
  if (call.readsFloats())
    return arithmetic(call, std::plus<>(), [](Piece x, Piece y, double r) {
      return x.isPoint() && y.isPoint() && isExactSum(x.low, y.low, r);
    });
  call.binary<IntRange>(
      [&](WideRange a, WideRange b) { return call.fit(a + b); });
}

void sub(Call &call) {
  if (call.readsFloats())
    return arithmetic(call, std::minus<>(), [](Piece x, Piece y, double r) {
      return x.isPoint() && y.isPoint() && isExactSum(x.low, -y.low, r);
    });
  call.binary<IntRange>(
      [&](WideRange a, WideRange b) { return call.fit(a - b); });
}

void checkMul(Site &site) {
  site.needLength(2, 1);
  Size shift = site.in[2].entry(0);
  site.errorIf(shift < 0 || shift > (site.in[0].element == I32 ? 63 : 0),
               "mul.shift");
  broadcastShape(site);
}

void mul(Call &call) {
  if (call.readsFloats())
    return arithmetic(
        call, std::multiplies<>(), [&](Piece x, Piece y, double r) {
          if (x.isSpecial() || y.isSpecial())
            return true;
          return x.isPoint() && y.isPoint() &&
                 (call.element != F64 ||
                  (std::abs(r) > 0x1p-900 && std::fma(x.low, y.low, -r) == 0));
        });
  int64_t shift = call.parameter(2);
  call.binary<IntRange>([&](WideRange a, WideRange b) {
    if (shift == 0)
      return call.element == I32 ? truncate(I32, a * b) : call.fit(a * b);
    IntRange product = call.require(a * b + (Wide{1} << (shift - 1)), INT64_MIN,
                                    INT64_MAX, "integer.overflow");
    return call.fit({product.low >> shift, product.high >> shift});
  });
}

void requirePowDomain(Call &call, const FloatSet &x, const FloatSet &y) {
  if (x.may(FloatSet::NonFinite) || y.may(FloatSet::NonFinite))
    call.unpredictable("pow.finite",
                       x.must(FloatSet::NonFinite) ||
                           y.must(FloatSet::NonFinite),
                       "an operand is infinite or NaN");
  else if (x.min() < 0)
    call.unpredictable("pow.base", x.max() < 0, "the base is negative");
  else if (x.min() == 0 && y.min() <= 0)
    call.unpredictable("pow.zero-base", x.max() == 0 && y.max() <= 0,
                       "the base is 0");
}

void pow(Call &call) {
  const Format &format = call.format;
  Allowed bases = call.broadcast(0), exponents = call.broadcast(1);
  call.generate([&](int64_t i) {
    requirePowDomain(call, bases.setAt(i), exponents.setAt(i));
    FloatSet base = call.read(bases, i), exponent = call.read(exponents, i);
    // Only flushing leaves the domain here, and makes this result undefined.
    if (base.min() == 0 && exponent.min() <= 0)
      return FloatSet::anything();
    return overPieces(base, exponent, [&](Piece x, Piece y) {
      Piece r = image(x, y, [](double a, double b) { return std::pow(a, b); });
      if (call.options.nominal || x.isSpecial() || y.isSpecial()) {
        FloatSet set = FloatSet::of(format.round(r.low));
        return call.options.nominal ? set : set.withEitherZero();
      }
      double t = image(x, y, [](double a, double b) {
                   return b * std::log(a);
                 }).magnitude();
      double mulError = absErrorBound(format, t, 5.5, 0.55 * y.magnitude());
      double expError = absErrorBound(
          format, r.high, expErrorBase(format) + 2 * (t + mulError));
      return withinBound(format, r.low, r.high,
                         r.high * std::expm1(mulError) + expError);
    });
  });
}

void intDiv(Call &call) {
  call.binary<IntRange>([&](IntRange a, IntRange b) {
    if (b.low <= 0 && b.high >= 0) {
      call.unpredictable("divisor.non-zero", b.isSingle(), "the divisor is 0");
      return a;
    }
    return call.fit(corners(a, b, std::divides<>()));
  });
}

/// Bit operations are not monotone: small ranges are tried in full, and others
/// may give any value.
template <typename Function>
void bitwise(Call &call) {
  call.binary<IntRange>([&](IntRange a, IntRange b) {
    Wide aSpan = Wide{a.high} - a.low, bSpan = Wide{b.high} - b.low;
    if (aSpan > 8 || bSpan > 8)
      return IntRange{minOf(call.element), maxOf(call.element)};
    IntRange range{INT64_MAX, INT64_MIN};
    for (int64_t i = 0; i <= aSpan; ++i)
      for (int64_t j = 0; j <= bSpan; ++j) {
        int64_t value = Function()(a.low + i, b.low + j);
        range |= {value, value};
      }
    return range;
  });
}

template <typename Function>
void shift(Call &call, bool isUnsigned, Function function) {
  int64_t width = bitWidth(call.element);
  call.binary<IntRange>([&](IntRange value, IntRange amount) {
    return truncate(
        call.element,
        corners(isUnsigned ? zeroExtend(call.element, value) : value,
                call.require(amount, 0, width - 1, "shift.amount"), function));
  });
}

void arithmeticRightShift(Call &call) {
  bool round = call.attrs.flag(Attr::Round);
  shift(call, false, [&](Wide a, Wide b) {
    return (a >> b) + (round && b > 0 ? (a >> (b - 1)) & 1 : 0);
  });
}

void logicalLeftShift(Call &call) {
  shift(call, false, [](Wide a, Wide b) { return a << b; });
}

void logicalRightShift(Call &call) {
  shift(call, true, [](Wide a, Wide b) { return a >> b; });
}

template <bool IsMax>
void extremum(Call &call) {
  bool ignoreNan = call.ignoresNan();
  withEntryOf(call.element, [&]<typename Entry>(Entry) {
    call.binary<Entry>([&](const Entry &a, const Entry &b) {
      return IsMax ? applyMax(a, b, ignoreNan) : applyMin(a, b, ignoreNan);
    });
  });
}

void checkTable(Site &site) {
  site.needLength(1, site.in[0].element == I8 ? 256 : 513);
  sameShape(site);
}

void lookUp(Call &call) {
  bool interpolates = call.in(0).element() == I16;
  auto at = [&](int64_t value) {
    if (!interpolates)
      return call.in(1).rangeAt(value + 128);
    int64_t index = (value + 32768) >> 7, base = call.parameter(1, index);
    int64_t slope = call.parameter(1, index + 1) - base;
    call.require(slope, INT16_MIN, INT16_MAX, "table.slope");
    int64_t result = base * 128 + slope * (value & 127);
    return IntRange{result, result};
  };
  call.unary<IntRange>([&](IntRange x) {
    // Between two entries the function is linear.
    IntRange range = at(x.high);
    for (int64_t value = x.low; value < x.high;
         value = (value | (interpolates ? 127 : 0)) + 1)
      range |= at(value);
    return range;
  });
}

} // namespace

void addBinaryOps(Table &table) {
  auto define = [&](Op op, void (*run)(Call &),
                    const TypeList &types) -> Definition & {
    return table
        .add(op, Family::Binary, {{"input1"}, {"input2"}}, broadcastShape, run)
        .rows(types);
  };
  TypeList others = floats() + beyondSpec({I8, I16, I48, I64});
  TypeList bits =
      TypeList{I8, I16, I32, I64, U8, U16, U32} + beyondSpec({Bool});
  TypeList shifted = inEitherProfile({I8, I16, I32}) + beyondSpec({I64});
  define(Op::Add, add, inEitherProfile({I32}) + others);
  define(Op::Sub, sub, inEitherProfile({I32}) + others);
  define(Op::ArithmeticRightShift, arithmeticRightShift, {I8, I16, I32, I64})
      .attrs({Attr::Round})
      .check = [](Site &site) {
    broadcastShape(site);
    site.errorIf(site.isInDraft() && site.attrs.flag(Attr::Round) &&
                     !site.target->has(Feature::ProInt),
                 "shift.round");
  };
  define(Op::BitwiseAnd, bitwise<std::bit_and<>>, bits);
  define(Op::BitwiseOr, bitwise<std::bit_or<>>, bits);
  define(Op::BitwiseXor, bitwise<std::bit_xor<>>, bits);
  define(Op::IntDiv, intDiv, inEitherProfile({I32}) + beyondSpec({I64}));
  define(Op::LogicalAnd, bitwise<std::bit_and<>>, {Bool});
  define(Op::LogicalOr, bitwise<std::bit_or<>>, {Bool});
  define(Op::LogicalXor, bitwise<std::bit_xor<>>, {Bool});
  define(Op::LogicalLeftShift, logicalLeftShift, shifted);
  define(Op::LogicalRightShift, logicalRightShift, shifted);
  define(Op::Maximum, extremum<true>, TypeList{I32} + others)
      .attrs({Attr::NanMode});
  define(Op::Minimum, extremum<false>, TypeList{I32} + others)
      .attrs({Attr::NanMode});
  define(Op::Pow, pow, floats());
  table
      .add(Op::Mul, Family::Binary,
           {{"input1"}, {"input2"}, {"shift", Role::Parameter}}, checkMul, mul)
      .row({{I8, I8, I8}, I32, {}, with({Feature::ProInt})})
      .row({{I16, I16, I8}, I32, {}, with({Feature::ProInt})})
      .rows(inEitherProfile({I32}) + others,
            [](Row &row) { row.operands[2] = I8; });
  table
      .add(Op::Table, Family::Binary, {{"input1"}, {"table", Role::Parameter}},
           checkTable, lookUp)
      .rows({I8})
      .row({{I16, I16}, I32, {}, with({Feature::Int16})});
}

} // namespace tosafuzz
