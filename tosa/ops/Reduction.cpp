// The reductions, and ARGMAX.

#include "tosa/ops/Dot.h"
#include "tosa/ops/Families.h"

namespace tosafuzz {
namespace {

using enum Element;

void checkReduction(Site &site) {
  site.needAxes(0);
  int64_t axis = site.axis(site.in[0]);
  if (site.violation || !site.in[0].ranked)
    return;
  Sizes shape = site.in[0].dims();
  if (site.node.op == Op::ArgMax)
    shape.erase(shape.begin() + axis);
  else
    shape[axis] = 1;
  site.setResult(shape);
}

/// The lines along the axis, one per result element.
struct Lines {
  int64_t length, stride;

  explicit Lines(const Call &call) {
    int64_t axis = call.attrs.integer(Attr::Axis);
    length = call.in(0).shape()[axis];
    stride = stridesOf(call.in(0).shape())[axis];
  }
  int64_t at(int64_t line, int64_t position) const {
    return (line / stride * length + position) * stride + line % stride;
  }
};

/// On booleans these are also REDUCE_ANY and REDUCE_ALL.
template <bool IsMax>
void reduceExtremum(Call &call) {
  Lines lines(call);
  bool ignoreNan = call.ignoresNan();
  withEntryOf(call.element, [&]<typename Entry>(Entry) {
    call.generate([&](int64_t line) {
      auto acc = call.entry<Entry>(call.in(0), lines.at(line, 0));
      for (int64_t i = 0; i < lines.length; ++i) {
        auto value = call.entry<Entry>(call.in(0), lines.at(line, i));
        acc = IsMax ? applyMax(acc, value, ignoreNan)
                    : applyMin(acc, value, ignoreNan);
      }
      return acc;
    });
  });
}

void reduceSum(Call &call) {
  Lines lines(call);
  std::vector<Terms> terms;
  terms.reserve(lines.length);
  for (int64_t i = 0; i < lines.length; ++i)
    terms.push_back({i * lines.stride, 0});
  DotProducts dots{.input = &call.in(0),
                   .accumulator = call.element == BF16 ? F32 : call.element,
                   .length = lines.length};
  call.yield(dots.evaluate(call, [&](DotSink sink) {
    for (int64_t line = 0, end = elementCount(call.shape); line < end; ++line)
      sink({terms, lines.at(line, 0)});
  }));
}

FloatSet floatProduct(const Call &call, const Lines &lines, int64_t line) {
  const Format &format = call.format;
  // In some order the factors above 1 meet first, or those below 1 do.
  double low = 1, high = 1, growth = 1, shrinkage = 1, nominal = 1;
  bool nan = false, infinite = false, zero = false;
  for (int64_t i = 0; i < lines.length; ++i) {
    FloatSet x = call.read(call.in(0), lines.at(line, i));
    if (call.options.nominal)
      nominal *= x.pick(format);
    nan |= x.must(FloatSet::NaN);
    infinite |= x.must(FloatSet::NonFinite);
    zero |= x.must(FloatSet::Zeros);
    growth *= std::max(x.magnitude(), 1.0);
    shrinkage *= std::clamp(std::max(x.min(), -x.max()), 0.0, 1.0);
    std::tie(low, high) = std::minmax(
        {low * x.min(), low * x.max(), high * x.min(), high * x.max()});
  }
  if (call.options.nominal)
    return FloatSet::of(format.round(nominal));
  if (nan || (infinite && zero))
    return FloatSet::of(kNaN);
  auto count = static_cast<double>(lines.length);
  double relative =
      std::expm1(count * std::log1p(format.epsilon / 2)) + count * 0x1p-52;
  if (!std::isfinite(growth) ||
      (growth * (1 + relative) > format.largest && shrinkage < 1))
    return FloatSet::anything();
  double bound = std::max({-low, high, format.leastNormal}) * relative;
  if (!zero && shrinkage * (1 - relative) < format.leastNormal && growth > 1)
    bound += format.leastNormal * growth * (1 + relative);
  return withinBound(format, low, high, bound);
}

void reduceProduct(Call &call) {
  Lines lines(call);
  if (call.readsFloats())
    return call.generate(
        [&](int64_t line) { return floatProduct(call, lines, line); });
  call.generate([&](int64_t line) {
    IntRange acc{1, 1};
    for (int64_t i = 0; i < lines.length; ++i)
      acc = call.fit(WideRange(acc) * call.in(0).rangeAt(lines.at(line, i)));
    return acc;
  });
}

/// The least and the greatest place that an element may take in ARGMAX's order.
IntRange placeOf(IntRange value, bool /*ignoreNan*/) { return value; }

IntRange placeOf(const FloatSet &value, bool ignoreNan) {
  auto place = [](double x) {
    auto bits = std::bit_cast<int64_t>(std::abs(x));
    return x < 0 ? -bits : bits;
  };
  int64_t nan = ignoreNan ? INT64_MIN + 1 : INT64_MAX;
  if (value.must(FloatSet::NaN))
    return {nan, nan};
  IntRange range{place(value.min()), place(value.max())};
  return value.may(FloatSet::NaN) ? range |= {nan, nan} : range;
}

void argMax(Call &call) {
  Lines lines(call);
  bool ignoreNan = call.ignoresNan();
  withEntryOf(call.in(0).element(), [&]<typename Entry>(Entry) {
    call.generate([&](int64_t line) {
      auto at = [&](int64_t i) {
        return placeOf(call.entry<Entry>(call.in(0), lines.at(line, i)),
                       ignoreNan);
      };
      // Only an element that can displace the best sure one may win too.
      int64_t best = 0, bar = at(0).low;
      for (int64_t i = 1; i < lines.length; ++i)
        if (at(i).low > bar)
          bar = at(best = i).low;
      IntRange winners{best, best};
      for (int64_t i = 0; i < lines.length; ++i)
        if (i < best ? at(i).high >= bar : at(i).high > bar)
          winners |= {i, i};
      return winners;
    });
  });
}

} // namespace

void addReductionOps(Table &table) {
  auto add = [&](Op op, void (*run)(Call &)) -> Definition & {
    return table.add(op, Family::Reduction, {{"input"}}, checkReduction, run)
        .attrs({Attr::Axis});
  };
  add(Op::ReduceAll, reduceExtremum<false>).rows({Bool});
  add(Op::ReduceAny, reduceExtremum<true>).rows({Bool});
  add(Op::ReduceMax, reduceExtremum<true>)
      .attrs({Attr::Axis, Attr::NanMode})
      .rows(TypeList{I8, I16, I32, I64} + floats());
  add(Op::ReduceMin, reduceExtremum<false>)
      .attrs({Attr::Axis, Attr::NanMode})
      .rows(TypeList{I8, I16, I32, I64} + floats());
  add(Op::ReduceProduct, reduceProduct).rows(floats() + beyondSpec({I32, I64}));
  add(Op::ReduceSum, reduceSum)
      .rows(TypeList{I32} + floats() + beyondSpec({I8, I16, I64}));
  add(Op::ArgMax, argMax)
      .attrs({Attr::Axis, Attr::NanMode})
      .rows(TypeList{I8, {I16, with({Feature::Int16})}} + fp8s() + floats() +
                beyondSpec({I32, I64}),
            [](Row &row) { row.result = I32; })
      .rows(beyondSpec({I8, I16, I32, I64, F16, BF16, F32}),
            [](Row &row) { row.result = I64; });
}

} // namespace tosafuzz
