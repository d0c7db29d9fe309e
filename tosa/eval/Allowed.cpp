#include "tosa/eval/Allowed.h"

#include <functional>
#include <numeric>

namespace tosafuzz {
namespace {

template <typename Make>
auto tabulate(int64_t count, Make make) {
  std::vector<decltype(make(0))> entries(count);
  for (int64_t i = 0; i < count; ++i)
    entries[i] = make(i);
  return entries;
}

template <typename Entry>
bool allSingle(const std::vector<Entry> &entries) {
  return std::ranges::all_of(entries, &Entry::isSingle);
}

bool isTight(const FloatSet &wide, const Format &format) {
  // Most sets are so narrow that no rounding can matter.
  if (wide.must(FloatSet::Zeros) ||
      (wide.specials == 0 &&
       wide.high - wide.low <= 2 * format.epsilon * std::abs(wide.low) &&
       std::abs(wide.low) < format.largest / 2))
    return true;
  FloatSet set = wide.rounded(format);
  if (set.may(FloatSet::NonFinite))
    return set.isSingle();
  double magnitude = std::max(set.magnitude(), format.leastNormal);
  return set.max() - set.min() <= (format.fractionBits >= 23
                                       ? magnitude * 0x1p-10
                                       : 8 * format.spacing(magnitude));
}

} // namespace

Allowed Allowed::of(Element element, Shape shape,
                    std::vector<IntRange> ranges) {
  if (allSingle(ranges))
    return Allowed(Tensor::ofWords(
        element, std::move(shape),
        tabulate(ranges.size(), [&](int64_t i) { return ranges[i].low; })));
  Allowed allowed(Tensor::ofWords(element, std::move(shape), {0}));
  allowed.ranges = std::make_shared<std::vector<IntRange>>(std::move(ranges));
  return allowed;
}

Allowed Allowed::of(Element element, Shape shape, std::vector<FloatSet> sets) {
  if (allSingle(sets))
    return Allowed(Tensor::ofWords(
        element, std::move(shape), tabulate(sets.size(), [&](int64_t i) {
          return std::bit_cast<int64_t>(sets[i].single());
        })));
  Allowed allowed(Tensor::ofWords(element, std::move(shape), {0}));
  allowed.sets = std::make_shared<std::vector<FloatSet>>(std::move(sets));
  return allowed;
}

Allowed Allowed::reshaped(Shape shape) const {
  Allowed allowed = *this;
  allowed.tensor = tensor.reshaped(std::move(shape));
  return allowed;
}

Allowed Allowed::gather(Shape shape, llvm::ArrayRef<int64_t> indices) const {
  if (isSplat())
    return reshaped(std::move(shape));
  auto from = [&](const auto &entries) {
    return tabulate(indices.size(),
                    [&](int64_t i) { return entries[indices[i]]; });
  };
  if (ranges)
    return of(element(), std::move(shape), from(*ranges));
  if (sets)
    return of(element(), std::move(shape), from(*sets));
  return Allowed(
      Tensor::ofWords(element(), std::move(shape), from(tensor.words())));
}

Allowed Allowed::join(llvm::ArrayRef<const Allowed *> parts) {
  int64_t total = 0;
  for (const Allowed *part : parts)
    total += part->size();
  auto collect = [&](auto entryAt) {
    std::vector<decltype(entryAt(*parts[0], 0))> entries;
    entries.reserve(total);
    for (const Allowed *part : parts)
      for (int64_t i = 0, size = part->size(); i < size; ++i)
        entries.push_back(entryAt(*part, i));
    return entries;
  };
  Element element = parts[0]->element();
  if (std::ranges::all_of(parts, &Allowed::exact))
    return Allowed(Tensor::ofWords(element, {total},
                                   collect([](const Allowed &part, int64_t i) {
                                     return part.tensor.intAt(i);
                                   })));
  if (isFloat(element))
    return of(element, {total}, collect(std::mem_fn(&Allowed::setAt)));
  return of(element, {total}, collect(std::mem_fn(&Allowed::rangeAt)));
}

Tensor Allowed::representative() const {
  if (exact())
    return tensor;
  return Tensor::ofWords(
      element(), shape(), tabulate(isSplat() ? 1 : size(), [&](int64_t i) {
        if (sets)
          return std::bit_cast<int64_t>(setAt(i).pick(formatOf(element())));
        return std::midpoint(rangeAt(i).low, rangeAt(i).high);
      }));
}

int64_t Allowed::tightCount() const {
  if (exact())
    return size();
  int64_t count = ranges ? std::ranges::count_if(*ranges, &IntRange::isSingle)
                         : std::ranges::count_if(*sets, [&](const auto &set) {
                             return isTight(set, formatOf(element()));
                           });
  return isSplat() ? count * size() : count;
}

std::string Allowed::describe(int64_t index) const {
  if (!isFloat(element())) {
    IntRange range = rangeAt(index);
    return std::to_string(range.low) +
           (range.isSingle() ? "" : " .. " + std::to_string(range.high));
  }
  const Format &format = formatOf(element());
  FloatSet set = setAt(index).rounded(format);
  if (set.low == -format.largest && set.high == format.largest &&
      set.may(FloatSet::NaN))
    return "anything";
  std::string text;
  auto add = [&](const std::string &part) {
    text += (text.empty() ? "" : " or ") + part;
  };
  if (set.hasInterval())
    add(formatFloat(element(), set.low) +
        (set.low == set.high ? "" : " .. " + formatFloat(element(), set.high)));
  bool spansZero = set.low < 0 && set.high > 0;
  for (double special : {0.0, -0.0, kInfinity, -kInfinity, kNaN})
    if (set.intersects(FloatSet::of(special)) && !(special == 0 && spansZero))
      add(formatFloat(element(), special));
  return text;
}

} // namespace tosafuzz
