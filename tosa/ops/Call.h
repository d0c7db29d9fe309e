// One execution of an operator whose static rules hold, and the helpers with
// which each operator states its REQUIREs and its results.

#pragma once

#include "tosa/eval/Evaluator.h"
#include "tosa/ops/Accuracy.h"
#include "tosa/ops/Definition.h"
#include "tosa/ops/Site.h"

namespace tosafuzz {

/// A range of integers before it is fitted into a type.
struct WideRange {
  Wide low, high;

  WideRange(Wide low, Wide high) : low(low), high(high) {}
  WideRange(Wide value) : low(value), high(value) {}
  WideRange(IntRange range) : low(range.low), high(range.high) {}

  friend WideRange operator+(WideRange a, WideRange b) {
    return {a.low + b.low, a.high + b.high};
  }
  friend WideRange operator-(WideRange a, WideRange b) {
    return {a.low - b.high, a.high - b.low};
  }
  IntRange clip(int64_t least, int64_t most) const {
    return {static_cast<int64_t>(std::clamp<Wide>(low, least, most)),
            static_cast<int64_t>(std::clamp<Wide>(high, least, most))};
  }
};

/// The image of a function that is monotone in each argument.
template <typename Function>
WideRange corners(WideRange a, WideRange b, Function function) {
  if (a.low == a.high && b.low == b.high)
    return function(a.low, b.low);
  auto [low, high] =
      std::minmax<Wide>({function(a.low, b.low), function(a.low, b.high),
                         function(a.high, b.low), function(a.high, b.high)});
  return {low, high};
}

inline WideRange operator*(WideRange a, WideRange b) {
  return corners(a, b, std::multiplies<>());
}

/// The low bits of each member, extended as the type says.
IntRange truncate(Element element, WideRange range);
/// The members' bits, read as unsigned.
WideRange zeroExtend(Element element, WideRange range);

/// The row-major strides of a shape.
Shape stridesOf(llvm::ArrayRef<int64_t> shape);
/// `offset + position . strides` for each position of `shape`, in order.
std::vector<int64_t> stridedIndices(llvm::ArrayRef<int64_t> shape,
                                    llvm::ArrayRef<int64_t> strides,
                                    int64_t offset = 0);
Allowed transposed(const Allowed &input, llvm::ArrayRef<int64_t> perms);

class Call {
public:
  Call(const Site &site, const EvalOptions &options,
       llvm::ArrayRef<const Allowed *> operands);

  const Allowed &in(size_t operand) const { return *operands[operand]; }
  /// An element of an integer parameter or of a shape.
  int64_t parameter(size_t operand, int64_t index = 0) const {
    return in(operand).rangeAt(index).low;
  }
  /// A float as an operator may read it, which is flushed or not.
  FloatSet read(const Allowed &input, int64_t index) const {
    return read(input, formatOf(input.element()), index);
  }
  /// The same for a loop, which has looked the input's format up.
  [[gnu::always_inline]] FloatSet read(const Allowed &input, const Format &own,
                                       int64_t index) const {
    FloatSet set = input.setAt(index);
    return options.nominal ? set : set.flushed(own);
  }
  bool ignoresNan() const { return attrs.text(Attr::NanMode) == "IGNORE"; }

  /// REQUIREs that a value is in least..most. Answers a range that is, so that
  /// the operator can safely run to its end.
  IntRange require(WideRange value, int64_t least, int64_t most,
                   RuleName rule) {
    if (value.low < least || value.high > most) [[unlikely]]
      return outOfRange(value, least, most, rule);
    return {static_cast<int64_t>(value.low), static_cast<int64_t>(value.high)};
  }
  /// REQUIREs that a value fits the result's type.
  IntRange fit(WideRange value) {
    return require(value, least, most, "integer.overflow");
  }
  IntRange saturate(WideRange value) const { return value.clip(least, most); }
  void unpredictable(RuleName rule, bool certain, const llvm::Twine &detail);
  void unsupported(const llvm::Twine &why);
  /// Whether so many steps are within the evaluator's limit; stops otherwise.
  bool checkStepLimit(Wide steps);

  void yield(Allowed result);
  template <typename Entry>
  void yield(std::vector<Entry> entries) {
    yield(Allowed::of(element, shape, std::move(entries)));
  }
  /// Yields `entryAt(index)` for each element of the result.
  template <typename EntryAt>
  [[gnu::flatten]] void generate(EntryAt entryAt, bool splat = false) {
    int64_t count = splat ? 1 : elementCount(shape);
    AllowedBuilder<decltype(entryAt(0))> entries(element, count);
    for (int64_t i = 0; i < count; ++i) {
      entries.add(entryAt(i));
      if (spoiled) [[unlikely]]
        spoilRowOf(i, count);
    }
    yield(entries.finish(shape));
  }

  /// An operand under the result's shape.
  Allowed broadcast(size_t operand) const;

  /// Yields a function of each element of the first operand, which is read as
  /// an IntRange or as a FloatSet.
  template <typename Entry, typename Function>
  void unary(Function function) {
    const Allowed &a = in(0);
    const Format &own = formatOf(a.element());
    generate([&](int64_t i) { return function(entry<Entry>(a, own, i)); },
             a.isSplat());
  }
  /// The same for the first two operands, broadcast.
  template <typename Entry, typename Function>
  void binary(Function function) {
    Allowed a = broadcast(0), b = broadcast(1);
    const Format &own = formatOf(a.element());
    generate(
        [&](int64_t i) {
          return function(entry<Entry>(a, own, i), entry<Entry>(b, own, i));
        },
        a.isSplat() && b.isSplat());
  }
  template <typename Entry>
  Entry entry(const Allowed &input, int64_t index) const {
    return entry<Entry>(input, formatOf(input.element()), index);
  }
  template <typename Entry>
  Entry entry(const Allowed &input, const Format &own, int64_t index) const {
    if constexpr (std::is_same_v<Entry, FloatSet>)
      return read(input, own, index);
    else
      return input.rangeAt(index);
  }
  bool readsFloats() const { return isFloat(in(0).element()); }

  const Site &site;
  const Attributes &attrs;
  const EvalOptions &options;
  llvm::ArrayRef<const Allowed *> operands;
  /// Of each result.
  const Shape &shape;
  Element element;
  const Format &format;

  llvm::SmallVector<Allowed, 2> results;
  std::optional<Stop> stop;

private:
  IntRange outOfRange(WideRange value, int64_t least, int64_t most,
                      RuleName rule);

  /// For EvalOptions::unpredictableRows, with one of `count` elements.
  void spoilRowOf(int64_t index, int64_t count);

  int64_t least, most;
  /// The element at hand has broken a REQUIRE.
  bool spoiled = false;
};

inline IntRange applyMax(IntRange a, IntRange b, bool /*ignoreNan*/) {
  return {std::max(a.low, b.low), std::max(a.high, b.high)};
}
inline IntRange applyMin(IntRange a, IntRange b, bool /*ignoreNan*/) {
  return {std::min(a.low, b.low), std::min(a.high, b.high)};
}

/// Calls `visit` with an entry of the kind that holds the element type.
template <typename Visit>
void withEntryOf(Element element, Visit visit) {
  if (isFloat(element))
    visit(FloatSet());
  else
    visit(IntRange());
}

Stop stopFor(Violation violation);
Stop unsupportedStop(const Node &node, const llvm::Twine &why);

/// The operators whose result is their first operand under another shape.
void runReshape(Call &call);

} // namespace tosafuzz
