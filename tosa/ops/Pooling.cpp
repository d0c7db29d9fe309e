// AVG_POOL2D and MAX_POOL2D, and their adaptive forms, which take their windows
// as operands.

#include "tosa/ops/Dot.h"
#include "tosa/ops/Families.h"
#include "tosa/ops/Scale.h"

namespace tosafuzz {
namespace {

using enum Element;

/// The kernel, the stride or the pad, be it an attribute or an operand.
Sizes windowPart(Site &site, Attr part) {
  size_t length = part == Attr::Pad ? 4 : 2;
  if (!isNew(site.node.op))
    return site.list(part, length);
  size_t operand = site.in.size() - (part == Attr::Kernel   ? 3
                                     : part == Attr::Stride ? 2
                                                            : 1);
  site.needLength(operand, length);
  Sizes entries;
  for (size_t i = 0; i < length; ++i)
    entries.push_back(site.in[operand].entry(i));
  return entries;
}

Shape windowPart(const Call &call, Attr part) {
  if (!isNew(call.site.node.op))
    return Shape(call.attrs.ints(part));
  Site site = call.site;
  Shape entries;
  for (Size entry : windowPart(site, part))
    entries.push_back(static_cast<int64_t>(entry.value));
  return entries;
}

void checkPool(Site &site) {
  const Known &input = site.in[0];
  site.needRank(0, 4);
  for (size_t operand = 1; operand < site.in.size(); ++operand)
    if (operandInfo(site.node.op, operand).meaning == Meaning::ZeroPoint)
      site.needZeroPoint(operand);
  Sizes kernel = windowPart(site, Attr::Kernel),
        stride = windowPart(site, Attr::Stride),
        pad = windowPart(site, Attr::Pad);
  auto pooled = [&](size_t i) {
    Size before = pad[2 * i], after = pad[2 * i + 1];
    site.errorIf(kernel[i] < 1, "window.kernel");
    site.errorIf(stride[i] < 1, "window.stride");
    site.errorIf(before < 0 || after < 0, "pad.non-negative");
    site.errorIf(before >= kernel[i] || after >= kernel[i],
                 "window.pad-below-kernel");
    return site.divideExactly(input.dim(i + 1) + before + after - kernel[i],
                              stride[i]) +
           1;
  };
  site.setResult({input.dim(0), pooled(0), pooled(1), input.dim(3)});
  for (size_t i = 0; i < 2; ++i) {
    site.levelCheck(kernel[i], &Limits::kernel, "level.kernel");
    site.levelCheck(stride[i], &Limits::stride, "level.stride");
  }
}

bool affordsWindows(Call &call) {
  Shape kernel = windowPart(call, Attr::Kernel);
  const Shape &input = call.in(0).shape();
  return call.checkStepLimit(Wide{std::min(kernel[0], input[1])} *
                             std::min(kernel[1], input[2]) *
                             elementCount(call.shape));
}

/// Gives, for each result element, the cells of its window that are not
/// padding.
void forEachWindow(const Call &call, DotSink sink) {
  const Shape &input = call.in(0).shape();
  Shape kernel = windowPart(call, Attr::Kernel),
        stride = windowPart(call, Attr::Stride),
        pad = windowPart(call, Attr::Pad);
  auto span = [&](size_t axis, int64_t position) {
    Wide first = Wide{position} * stride[axis] - pad[2 * axis];
    return WideRange(first, first + kernel[axis]).clip(0, input[axis + 1]);
  };
  llvm::SmallVector<Terms, 32> cells;
  for (int64_t n = 0; n < call.shape[0]; ++n)
    for (int64_t oy = 0; oy < call.shape[1]; ++oy)
      for (int64_t ox = 0; ox < call.shape[2]; ++ox) {
        IntRange rows = span(0, oy), columns = span(1, ox);
        cells.clear();
        for (int64_t y = rows.low; y < rows.high; ++y)
          for (int64_t x = columns.low; x < columns.high; ++x)
            cells.push_back(
                {((n * input[1] + y) * input[2] + x) * input[3], 0});
        for (int64_t c = 0; c < input[3]; ++c)
          sink(
              {.terms = cells, .inputOffset = c, .divisor = std::ssize(cells)});
      }
}

Scale reciprocalScale(int64_t count) {
  int bits = std::bit_width(static_cast<uint64_t>(count - 1));
  return {(((int64_t{1} << 30) + 1) << bits) / count, 30 + bits};
}

void avgPool(Call &call) {
  if (!affordsWindows(call))
    return;
  DotProducts dots{.input = &call.in(0),
                   .inputZeroPoint = call.parameter(1),
                   .accumulator = *call.site.row->accumulator,
                   .length = elementCount(windowPart(call, Attr::Kernel))};
  Allowed sums =
      dots.evaluate(call, [&](DotSink sink) { forEachWindow(call, sink); });
  if (call.readsFloats())
    return call.yield(sums);
  std::vector<IntRange> means;
  forEachWindow(call, [&](const Dot &window) {
    WideRange mean = applyScale(call, sums.rangeAt(std::ssize(means)),
                                reciprocalScale(window.divisor));
    means.push_back(call.saturate(mean + call.parameter(2)));
  });
  call.yield(std::move(means));
}

/// A wide maximum that ignores NaN may itself round to NaN in f8E4M3.
FloatSet withRoundings(const Call &call, FloatSet set) {
  if (std::isnan(call.format.round(set.min())) ||
      std::isnan(call.format.round(set.max())))
    set.specials |= FloatSet::NaN;
  return set;
}
IntRange withRoundings(const Call &, IntRange range) { return range; }

void maxPool(Call &call) {
  if (!affordsWindows(call))
    return;
  bool ignoreNan = call.ignoresNan();
  withEntryOf(call.element, [&]<typename Entry>(Entry) {
    std::vector<Entry> maxima;
    maxima.reserve(elementCount(call.shape));
    forEachWindow(call, [&](const Dot &window) {
      auto at = [&](const Terms &cell) {
        return call.entry<Entry>(call.in(0), window.inputOffset + cell.input);
      };
      Entry most = at(window.terms.front());
      for (const Terms &cell : window.terms)
        most = applyMax(most, at(cell), ignoreNan);
      maxima.push_back(withRoundings(call, most));
    });
    call.yield(std::move(maxima));
  });
}

} // namespace

void addPoolingOps(Table &table) {
  auto summingIn = [](Element accumulator) {
    return [=](Row &row) { row.accumulator = accumulator; };
  };
  TypeList integers = {I8, {I16, with({Feature::Int16})}};
  table
      .add(Op::AvgPool2D, Family::Pooling,
           {{"input"}, zeroPoint("input_zp"), zeroPoint("output_zp")},
           checkPool, avgPool)
      .attrs({Attr::Kernel, Attr::Stride, Attr::Pad, Attr::AccType})
      .rows(integers, summingIn(I32))
      .rows(fp8s() + TypeList{F16}, summingIn(F16))
      .rows({F16, BF16, F32}, summingIn(F32));
  table.add(Op::MaxPool2D, Family::Pooling, {{"input"}}, checkPool, maxPool)
      .attrs({Attr::Kernel, Attr::Stride, Attr::Pad, Attr::NanMode})
      .rows(integers + fp8s() + floats() + beyondSpec({I32, U8}));

  OperandInfo kernel{"kernel", Role::Shape}, stride{"stride", Role::Shape},
      pad{"pad", Role::Shape};
  table
      .add(Op::AvgPool2DAdaptive, Family::Pooling,
           {{"input"},
            zeroPoint("input_zp"),
            zeroPoint("output_zp"),
            kernel,
            stride,
            pad},
           checkPool, avgPool)
      .attrs({Attr::AccType});
  table
      .add(Op::MaxPool2DAdaptive, Family::Pooling,
           {{"input"}, kernel, stride, pad}, checkPool, maxPool)
      .attrs({Attr::NanMode});
}

} // namespace tosafuzz
