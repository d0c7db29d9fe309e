// Seeded randomness that gives the same numbers on every machine, which the
// standard library's distributions do not.

#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

namespace tosafuzz {

/// SplitMix64's finalizer: a stable hash of one word.
constexpr uint64_t mixBits(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

/// Adds a word to a hash that is the same in every process.
constexpr uint64_t mixBits(uint64_t hash, uint64_t word) {
  return mixBits(hash * 0x9E3779B97F4A7C15 + word + 1);
}

class Random {
public:
  explicit Random(uint64_t seed) : state(mixBits(seed)) {}

  uint64_t next() { return mixBits(state += 0x9E3779B97F4A7C15); }
  /// In 0..count-1.
  uint64_t below(uint64_t count) { return next() % count; }
  /// In low..high, both included.
  int64_t between(int64_t low, int64_t high) {
    uint64_t span = static_cast<uint64_t>(high) - low + 1;
    return static_cast<int64_t>(low + (span == 0 ? next() : below(span)));
  }
  /// In [0, 1).
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double probability) { return unit() < probability; }

  template <typename Range>
  decltype(auto) pick(Range &&range) {
    return std::begin(range)[below(std::size(range))];
  }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <typename Range>
  void shuffle(Range &range) {
    for (size_t i = std::size(range); i > 1; --i)
      std::swap(range[i - 1], range[below(i)]);
  }

private:
  uint64_t state;
};

} // namespace tosafuzz
