#include "tosa/ops/DotSums.h"

#include <cstring>

namespace tosafuzz {

// The loops are compiled a second time for wider vectors, where there are any.
#ifdef __x86_64__
#define WIDE_VECTORS [[gnu::target_clones("avx2", "default")]]
#else
#define WIDE_VECTORS
#endif

namespace {

/// The sums of `Width` lanes from `first` on, which stay in registers.
template <int Width, bool InputPerLane>
[[gnu::always_inline]] inline void
sumIntegers(const Dot &dot, int64_t first, const int16_t *inputs,
            const int16_t *weights, int32_t *sums) {
  std::array<int32_t, Width> total{};
  for (const Terms &run : dot.terms)
    for (int64_t i = 0; i < run.count && !run.extra; ++i) {
      const int16_t *a = inputs + dot.inputAt(run, i, first);
      const int16_t *b = weights + dot.weightAt(run, i, first);
#pragma unroll
      for (int lane = 0; lane < Width; ++lane)
        total[lane] += a[InputPerLane ? lane : 0] * b[lane];
    }
  llvm::copy(total, sums + first);
}

template <int Width, bool InputPerLane, bool WeightsArePoints>
[[gnu::always_inline]] inline void sumFloats(const Dot &dot, int64_t first,
                                             const Balls &a, const Balls &b,
                                             FloatSums &sums) {
  using Lanes [[gnu::vector_size(Width * sizeof(double))]] = double;
  auto load = [](const double &from, bool perLane, Lanes &to) {
    if (perLane)
      std::memcpy(&to, &from, sizeof to);
    else
      to = from - Lanes{};
  };
  Lanes middle{}, radius{}, bound{}, weights{};
  for (const Terms &run : dot.terms)
    for (int64_t i = 0; i < run.count && !run.extra; ++i) {
      int64_t x = dot.inputAt(run, i, first), w = dot.weightAt(run, i, first);
      Lanes aMiddle, aRadius, aBound, bMiddle, bRadius, bBound;
      load(a.middle[x], InputPerLane, aMiddle);
      load(a.radius[x], InputPerLane, aRadius);
      load(a.bound[x], InputPerLane, aBound);
      load(b.middle[w], true, bMiddle);
      if constexpr (WeightsArePoints) {
        bBound = __builtin_elementwise_abs(bMiddle);
        bBound = bBound > b.leastBound ? bBound : b.leastBound - Lanes{};
        radius += aRadius * bBound;
      } else {
        load(b.radius[w], true, bRadius);
        load(b.bound[w], true, bBound);
        radius += aRadius * bBound + aBound * bRadius;
      }
      middle += aMiddle * bMiddle;
      bound += aBound * bBound;
      weights += bBound;
    }
  std::memcpy(&sums.middle[first], &middle, sizeof middle);
  std::memcpy(&sums.radius[first], &radius, sizeof radius);
  std::memcpy(&sums.bound[first], &bound, sizeof bound);
  std::memcpy(&sums.weights[first], &weights, sizeof weights);
}

WIDE_VECTORS void sumIntegerLanes(const Dot &dot, const int16_t *inputs,
                                  const int16_t *weights, int32_t *sums) {
  int64_t lane = 0;
  for (; lane + 32 <= dot.lanes; lane += 32)
    dot.inputPerLane ? sumIntegers<32, true>(dot, lane, inputs, weights, sums)
                     : sumIntegers<32, false>(dot, lane, inputs, weights, sums);
  for (; lane + 8 <= dot.lanes; lane += 8)
    dot.inputPerLane ? sumIntegers<8, true>(dot, lane, inputs, weights, sums)
                     : sumIntegers<8, false>(dot, lane, inputs, weights, sums);
  for (; lane < dot.lanes; ++lane)
    sumIntegers<1, false>(dot, lane, inputs, weights, sums);
}

WIDE_VECTORS void sumFloatLanes(const Dot &dot, const Balls &a, const Balls &b,
                                FloatSums &sums) {
  int64_t lane = 0;
  for (; lane + 8 <= dot.lanes; lane += 8)
    if (dot.inputPerLane)
      sumFloats<8, true, false>(dot, lane, a, b, sums);
    else if (b.arePoints)
      sumFloats<8, false, true>(dot, lane, a, b, sums);
    else
      sumFloats<8, false, false>(dot, lane, a, b, sums);
  for (; lane < dot.lanes; ++lane)
    sumFloats<1, false, false>(dot, lane, a, b, sums);
}

} // namespace

void sumProducts(const Dot &dot, const int16_t *inputs, const int16_t *weights,
                 int32_t *sums) {
  sumIntegerLanes(dot, inputs, weights, sums);
}

void sumProducts(const Dot &dot, const Balls &inputs, const Balls &weights,
                 FloatSums &sums) {
  for (std::vector<double> *each :
       {&sums.middle, &sums.radius, &sums.bound, &sums.weights})
    each->resize(dot.lanes);
  sumFloatLanes(dot, inputs, weights, sums);
}

} // namespace tosafuzz
