// FFT2D and RFFT2D, as the dot products that the specification makes of them.

#include "tosa/ops/Dot.h"
#include "tosa/ops/Families.h"

#include <numbers>

namespace tosafuzz {
namespace {

void checkFft(Site &site) {
  Sizes shape(3);
  for (size_t operand = 0; operand < site.in.size(); ++operand) {
    site.needRank(operand, 3);
    for (size_t i = 0; i < 3; ++i)
      shape[i] = site.same(shape[i], site.in[operand].dim(i));
  }
  for (Size size : {shape[1], shape[2]})
    site.errorIf(size.known && (size.value & (size.value - 1)) != 0,
                 "fft.power-of-two");
  for (Size size : {shape[1], shape[2]})
    site.levelCheck(size, &Limits::kernel, "level.kernel");
  if (site.node.op == Op::RFFT2D)
    shape[2] = shape[2] / 2 + 1;
  site.setResult(shape);
}

/// cos(2 pi k / steps) for each k, as an implementation with an inexact angle
/// may have it, and then an exact zero.
Allowed cosines(const Call &call, int64_t steps) {
  double error = 16 * call.format.epsilon;
  std::vector<FloatSet> sets;
  for (int64_t k = 0; k < steps; ++k) {
    double cosine = std::cos(2 * std::numbers::pi * k / steps);
    FloatSet set{cosine - error, cosine + error};
    sets.push_back(set.flushed(call.format));
  }
  sets.push_back(FloatSet::of(0));
  return Allowed::of(call.element, {steps + 1}, std::move(sets));
}

void fft(Call &call) {
  bool isReal = call.site.node.op == Op::RFFT2D;
  int64_t height = call.in(0).shape()[1], width = call.in(0).shape()[2];
  int64_t length = height * width * (isReal ? 1 : 2);
  if (!call.checkStepLimit(Wide{length} * 2 * elementCount(call.shape)))
    return;
  // Angles count in steps of a turn, so that a quarter turn is a whole number.
  int64_t steps = std::max({height, width, int64_t{4}}), quarter = steps / 4;
  int64_t sign = !isReal && call.attrs.flag(Attr::Inverse) ? -1 : 1;
  Allowed input = Allowed::join(call.operands), weights = cosines(call, steps);
  DotProducts dots{.input = &input,
                   .weight = &weights,
                   .accumulator = call.element,
                   .length = length,
                   .localBound = call.attrs.flag(Attr::LocalBound),
                   .weightFloor = 1};
  // Both sizes are powers of two.
  auto modulo = [](int64_t value, int64_t size) { return value & (size - 1); };
  auto isHalfTurns = [&](int64_t at, int64_t size) {
    return modulo(2 * at, size) == 0;
  };
  int64_t stepsY = steps / height, stepsX = steps / width;
  int64_t imaginaryOffset = call.in(0).size();

  // cos(a + quarter) is -sin(a), and cos(a - quarter) is sin(a).
  std::vector<Terms> terms(length);
  auto collect = [&](bool imaginary, int64_t oy, int64_t ox) {
    bool skips = isReal && imaginary;
    bool isZero = skips && isHalfTurns(oy, height) && isHalfTurns(ox, width);
    Terms *next = terms.data();
    for (int64_t iy = 0; iy < height; ++iy)
      for (int64_t ix = 0; ix < width; ++ix) {
        int64_t ay = modulo(iy * oy, height), ax = modulo(ix * ox, width);
        int64_t angle =
            sign * (ay * stepsY + ax * stepsX) + (imaginary ? quarter : 0);
        *next++ = {iy * width + ix, isZero ? steps : modulo(angle, steps), 1,
                   skips && isHalfTurns(ay, height) && isHalfTurns(ax, width)};
        if (!isReal)
          *next++ = {imaginaryOffset + iy * width + ix,
                     modulo(angle - quarter, steps)};
      }
  };
  for (bool imaginary : {false, true})
    call.yield(dots.evaluate(call, [&](DotSink sink) {
      for (int64_t n = 0; n < call.shape[0]; ++n)
        for (int64_t oy = 0; oy < height; ++oy)
          for (int64_t ox = 0; ox < call.shape[2]; ++ox) {
            collect(imaginary, oy, ox);
            sink({terms, n * height * width});
          }
    }));
}

} // namespace

void addFftOps(Table &table) {
  TypeList types = {Typed(Element::F32, with({Feature::Fft}))};
  table
      .add(Op::FFT2D, Family::Fft, {{"input_real"}, {"input_imag"}}, checkFft,
           fft)
      .attrs({Attr::Inverse, Attr::LocalBound})
      .results(2)
      .rows(types);
  table.add(Op::RFFT2D, Family::Fft, {{"input_real"}}, checkFft, fft)
      .attrs({Attr::LocalBound})
      .results(2)
      .rows(types);
}

} // namespace tosafuzz
