// The set of values that conforming implementations may give for a tensor.

#pragma once

#include "tosa/eval/FloatSet.h"
#include "tosa/ir/Tensor.h"

namespace tosafuzz {

struct IntRange {
  int64_t low = 0;
  int64_t high = 0;

  bool isSingle() const { return low == high; }
  IntRange &operator|=(const IntRange &other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    return *this;
  }
};

/// Immutable and cheap to copy.
class Allowed {
public:
  /// Exactly the given values.
  explicit Allowed(Tensor tensor) : tensor(std::move(tensor)) {}

  /// Each takes one entry per element, or a single entry for all of them.
  static Allowed of(Element element, Shape shape, std::vector<IntRange> ranges);
  static Allowed of(Element element, Shape shape, std::vector<FloatSet> sets);

  Element element() const { return tensor.element(); }
  const Shape &shape() const { return tensor.shape(); }
  int64_t size() const { return elementCount(shape()); }

  /// The values, if each element has only one.
  const Tensor *exact() const { return ranges || sets ? nullptr : &tensor; }
  /// Whether one entry is stored for all elements.
  bool isSplat() const {
    return ranges ? ranges->size() == 1
           : sets ? sets->size() == 1
                  : tensor.isSplat();
  }

  /// For an integer or boolean element.
  IntRange rangeAt(int64_t index) const {
    if (ranges)
      return (*ranges)[ranges->size() == 1 ? 0 : index];
    int64_t value = tensor.intAt(index);
    return {value, value};
  }
  /// For a float element: what a consumer may see, wide intermediates included.
  FloatSet setAt(int64_t index) const {
    if (sets)
      return (*sets)[sets->size() == 1 ? 0 : index];
    return FloatSet::of(tensor.floatAt(index));
  }

  /// The same elements under a shape of the same size; any shape for a splat.
  Allowed reshaped(Shape shape) const;
  /// The tensor whose element i is element indices[i] of this one.
  Allowed gather(Shape shape, llvm::ArrayRef<int64_t> indices) const;
  /// The elements of all the parts, one after the other, in rank 1.
  static Allowed join(llvm::ArrayRef<const Allowed *> parts);

  /// One allowed value per element; after a nominal evaluation, the only one.
  Tensor representative() const;

  /// How many elements are tight: one integer, or floats within 2^-10 relative
  /// for f32 and 8 ulp for narrower types.
  int64_t tightCount() const;

  /// "3", "1.5 .. 1.75", "0 or nan".
  std::string describe(int64_t index) const;

private:
  /// The exact values. When `ranges` or `sets` is set, this holds only the
  /// element type and the shape.
  Tensor tensor;
  std::shared_ptr<const std::vector<IntRange>> ranges;
  std::shared_ptr<const std::vector<FloatSet>> sets;
};

/// Collects the entries of an Allowed. It holds plain words for as long as each
/// entry is a single value, which takes a third of the memory.
template <typename Entry>
class AllowedBuilder {
public:
  AllowedBuilder(Element element, int64_t count)
      : element(element), words(count) {}

  [[gnu::always_inline]] void add(const Entry &entry) {
    if (entries.empty() && !entry.isSingle())
      widen();
    if (entries.empty())
      words[added++] = wordOf(entry);
    else
      entries[added++] = entry;
  }

  Allowed finish(Shape shape) {
    if (entries.empty())
      return Allowed(
          Tensor::ofWords(element, std::move(shape), std::move(words)));
    return Allowed::of(element, std::move(shape), std::move(entries));
  }

private:
  static int64_t wordOf(IntRange range) { return range.low; }
  static int64_t wordOf(const FloatSet &set) {
    return std::bit_cast<int64_t>(set.single());
  }

  [[gnu::noinline]] void widen() {
    entries.resize(words.size());
    for (size_t i = 0; i < added; ++i)
      if constexpr (std::is_same_v<Entry, FloatSet>)
        entries[i] = FloatSet::of(std::bit_cast<double>(words[i]));
      else
        entries[i] = {words[i], words[i]};
    words = std::vector<int64_t>();
  }

  Element element;
  size_t added = 0;
  std::vector<int64_t> words;
  std::vector<Entry> entries;
};

} // namespace tosafuzz
