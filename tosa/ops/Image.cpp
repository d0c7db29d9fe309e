// RESIZE.

#include "tosa/ops/Call.h"
#include "tosa/ops/Families.h"

namespace tosafuzz {
namespace {

using enum Element;

bool isBilinear(const Attributes &attrs) {
  return attrs.text(Attr::Mode) == "BILINEAR";
}

void checkResize(Site &site) {
  const Known &input = site.in[0], &scale = site.in[1];
  site.errorIf(!isFloat(input.element) &&
                   isBilinear(site.attrs) ==
                       (input.element == site.resultElement()),
               "type.resize-mode");
  site.needRank(0, 4);
  site.needLength(1, 4);
  site.needLength(2, 2);
  site.needLength(3, 2);
  auto resized = [&](int64_t i) {
    Size n = scale.entry(2 * i), d = scale.entry(2 * i + 1);
    Size offset = site.in[2].entry(i), border = site.in[3].entry(i);
    site.errorIf(input.dim(i + 1) >= 16384, "resize.max-size");
    site.errorIf(n <= 0 || d <= 0, "resize.scale-positive");
    site.errorIf(n > 2048, "resize.numerator");
    site.errorIf(d >= n * 16, "resize.denominator");
    site.errorIf(offset < n * -1 || offset >= n * 16, "resize.offset");
    site.errorIf(border < n * -16 || border >= n, "resize.border");
    Size size =
        site.divideExactly((input.dim(i + 1) - 1) * n - offset + border, d) + 1;
    site.errorIf(size >= 16384, "resize.max-size");
    return size;
  };
  site.setResult({input.dim(0), resized(0), resized(1), input.dim(3)});
  for (int64_t i : {0, 2})
    site.levelCheck(scale.entry(i) / scale.entry(i + 1), &Limits::scale,
                    "level.scale");
}

/// The two input positions around an output position, along one axis.
struct Taps {
  int64_t at[2];
  /// They add up to the scale's numerator.
  int64_t weight[2];
  /// Whether the fraction, once rounded to a narrow float, picks the other one.
  bool ambiguous = false;
};

std::vector<Taps> tapsAlong(const Call &call, int64_t axis) {
  int64_t n = call.parameter(1, 2 * axis), d = call.parameter(1, 2 * axis + 1);
  int64_t last = call.in(0).shape()[axis + 1] - 1;
  const Format &format = call.format;
  std::vector<Taps> all;
  for (int64_t i = 0; i < call.shape[axis + 1]; ++i) {
    // The position is at least -n, so this division rounds down.
    int64_t position = i * d + call.parameter(2, axis) + n;
    int64_t first = position / n - 1, rest = position % n;
    Taps taps{{std::max<int64_t>(first, 0), std::min(first + 1, last)},
              {n - rest, rest}};
    if (!isBilinear(call.attrs)) {
      bool second = 2 * rest >= n;
      taps.weight[0] = second ? 0 : 1;
      taps.weight[1] = second ? 1 : 0;
      double fraction = format.round(format.round(rest) / format.round(n));
      taps.ambiguous = !call.options.nominal && second != (fraction >= 0.5);
    }
    all.push_back(taps);
  }
  return all;
}

/// Yields `combine(rows, columns, indexOf)` for each element of the result.
template <typename Combine>
void resample(Call &call, Combine combine) {
  std::vector<Taps> rows = tapsAlong(call, 0), columns = tapsAlong(call, 1);
  Shape from = stridesOf(call.in(0).shape()), to = stridesOf(call.shape);
  call.generate([&](int64_t i) {
    const Taps &y = rows[i % to[0] / to[1]], &x = columns[i % to[1] / to[2]];
    int64_t first = i / to[0] * from[0] + i % to[2];
    return combine(y, x, [&](int row, int column) {
      return first + y.at[row] * from[1] + x.at[column] * from[2];
    });
  });
}

void resizeIntegers(Call &call) {
  resample(call, [&](const Taps &y, const Taps &x, auto indexOf) {
    WideRange acc = 0;
    for (int i : {0, 1})
      for (int j : {0, 1})
        acc = acc + WideRange(y.weight[i] * x.weight[j]) *
                        call.in(0).rangeAt(indexOf(i, j));
    return call.fit(acc);
  });
}

void resizeFloats(Call &call) {
  const Allowed &input = call.in(0);
  double largest = 0;
  for (int64_t i = 0, end = input.size(); i < end; ++i)
    largest = std::max(largest, input.setAt(i).magnitude());
  double bound =
      std::max(absErrorBound(call.format, largest, 20), 0.006 * largest);
  resample(call, [&](const Taps &y, const Taps &x, auto indexOf) {
    auto unit = static_cast<double>((y.weight[0] + y.weight[1]) *
                                    (x.weight[0] + x.weight[1]));
    double low = 0, high = 0, nominal = -0.0;
    bool nan = false;
    FloatSet reachable;
    for (int i : {0, 1})
      for (int j : {0, 1}) {
        FloatSet value = call.read(input, indexOf(i, j));
        if ((y.weight[i] || y.ambiguous) && (x.weight[j] || x.ambiguous))
          reachable |= value;
        double weight = static_cast<double>(y.weight[i] * x.weight[j]) / unit;
        if (weight == 0)
          continue;
        nan |= value.must(FloatSet::NaN);
        low += weight * value.min();
        high += weight * value.max();
        if (call.options.nominal)
          nominal += weight * value.pick(call.format);
      }
    if (call.options.nominal)
      return FloatSet::of(call.format.round(nominal));
    if (y.ambiguous || x.ambiguous)
      return withinBound(call.format, reachable.min(), reachable.max(), bound);
    return nan ? FloatSet::of(kNaN)
               : withinBound(call.format, low, high, bound);
  });
}

void resize(Call &call) {
  call.readsFloats() ? resizeFloats(call) : resizeIntegers(call);
}

} // namespace

void addImageOps(Table &table) {
  Typed i16(I16, with({Feature::Int16}));
  table
      .add(Op::Resize, Family::Image,
           {{"input"},
            {"scale", Role::Shape},
            {"offset", Role::Shape},
            {"border", Role::Shape}},
           checkResize, resize)
      .attrs({Attr::Mode})
      .rows({I8, i16},
            [](Row &row) { row.result = row.result == I8 ? I32 : I48; })
      .rows(TypeList{I8, i16} + floats());
}

} // namespace tosafuzz
