// Every named rule. Code cites a rule by its name, which the compiler looks up.

#pragma once

#include "tosa/spec/Rule.h"

#include <string_view>

namespace tosafuzz {

// clang-format off
inline constexpr Rule kRules[] = {
  {"operand.count", RuleKind::Error, "an operator takes the operands of its argument table, and a list is not empty"},
  {"operand.rank", RuleKind::Error, "an operand has a rank that the argument table allows"},
  {"operand.shape", RuleKind::Error, "sizes that have one name in the argument table are equal"},
  {"operand.length", RuleKind::Error, "a parameter or shape operand has the length that the argument table gives"},
  {"operand.constant", RuleKind::Error, "without EXT-DYNAMIC a compile-time constant operand comes from a const"},
  {"operand.resolvable", RuleKind::Error, "a shape operand can be resolved at compile time"},
  {"result.count", RuleKind::Error, "an operator has the results of its argument table"},
  {"result.rank", RuleKind::Error, "a result has the rank that follows from the operands"},
  {"result.shape", RuleKind::Error, "a result has the sizes that follow from the operands"},
  {"size.positive", RuleKind::Error, "each dimension of a tensor is at least 1"},
  {"input.type", RuleKind::Error, "the inputs have the program's argument types"},
  {"attribute.missing", RuleKind::Error, "an operator has the attributes of its argument table"},
  {"attribute.type", RuleKind::Error, "an attribute has the type that the argument table gives"},
  {"attribute.length", RuleKind::Error, "a list attribute has the length that the argument table gives"},
  {"region.count", RuleKind::Error, "an operator has the graphs of its argument table"},
  {"region.arguments", RuleKind::Error, "a graph's arguments match the operator's input list"},
  {"region.results", RuleKind::Error, "a graph's results match the operator's output list"},
  {"condition.size", RuleKind::Error, "a condition is one tensor of one element"},
  {"condition.type", RuleKind::Error, "a condition is boolean"},
  {"broadcast.same-rank", RuleKind::Error, "elementwise operands have the same rank"},
  {"broadcast.sizes", RuleKind::Error, "the sizes of elementwise operands are equal or 1"},
  {"axis.range", RuleKind::Error, "the axis is a dimension of the input"},
  {"zero-point.zero", RuleKind::Error, "only an i8 zero point may be other than 0"},
  {"zero-point.unsigned-16", RuleKind::Error, "the zero point of an unsigned i16 is 0 or 32768"},
  {"window.kernel", RuleKind::Error, "a kernel size is at least 1"},
  {"window.stride", RuleKind::Error, "a stride is at least 1"},
  {"window.dilation", RuleKind::Error, "a dilation is at least 1"},
  {"window.pad-below-kernel", RuleKind::Error, "pooling pads by less than the kernel size"},
  {"window.out-pad", RuleKind::Error, "out_pad is greater than minus the kernel size"},
  {"window.exact-division", RuleKind::Error, "the stride divides the extent exactly"},
  {"pad.non-negative", RuleKind::Error, "padding is not negative"},
  {"bias.length", RuleKind::Error, "the bias has one element, or one per output channel"},
  {"fft.power-of-two", RuleKind::Error, "the height and width are powers of two"},
  {"clamp.order", RuleKind::Error, "min_val is at most max_val"},
  {"clamp.not-nan", RuleKind::Error, "min_val and max_val are not NaN"},
  {"concat.same-rank", RuleKind::Error, "the inputs have the same rank"},
  {"concat.same-sizes", RuleKind::Error, "the inputs have the same sizes, except along the axis"},
  {"reshape.same-size", RuleKind::Error, "the result has as many elements as the input"},
  {"slice.start", RuleKind::Error, "a slice's start is not negative"},
  {"slice.size", RuleKind::Error, "a slice's size is positive"},
  {"slice.in-bounds", RuleKind::Error, "a slice ends inside its input"},
  {"transpose.permutation", RuleKind::Error, "perms names each dimension once"},
  {"resize.max-size", RuleKind::Error, "input and output heights and widths are below 16384"},
  {"resize.scale-positive", RuleKind::Error, "a scale's numerator and denominator are positive"},
  {"resize.numerator", RuleKind::Error, "a scale's numerator is at most 2048"},
  {"resize.denominator", RuleKind::Error, "a scale's denominator is below 16 times its numerator"},
  {"resize.offset", RuleKind::Error, "an offset is at least -1 and below 16 times the numerator"},
  {"resize.border", RuleKind::Error, "a border is at least -16 and below 1 times the numerator"},
  {"rescale.scale32-i48", RuleKind::Error, "an i48 input does not use scale32"},
  {"rescale.double-round", RuleKind::Error, "DOUBLE_ROUND needs scale32"},
  {"rescale.both-unsigned", RuleKind::Error, "input and output are not both unsigned"},
  {"rescale.unsigned-width", RuleKind::Error, "an unsigned rescale is between 8-bit and 16-bit types"},
  {"rescale.per-channel-rank", RuleKind::Error, "per_channel needs an input of rank 1 or more"},
  {"variable.declared", RuleKind::Error, "a variable is declared exactly once"},
  {"variable.type", RuleKind::Error, "a variable's values have its declared type and shape"},

  {"type.row", RuleKind::Type, "the element types are a combination that the operator supports"},
  {"type.resize-mode", RuleKind::Type, "an integer resize widens its result exactly when it is BILINEAR"},
  {"target.row", RuleKind::Type, "the target has the profile or extension of the element types"},
  {"target.rounding-mode", RuleKind::Type, "the target has the extension of the rounding mode"},

  {"level.rank", RuleKind::Level, "a rank is at most MAX_RANK"},
  {"level.size", RuleKind::Level, "a tensor's size in bytes is below 2 to the MAX_LOG2_SIZE"},
  {"level.kernel", RuleKind::Level, "a kernel size, times any dilation, is at most MAX_KERNEL"},
  {"level.pad", RuleKind::Level, "padding is at most MAX_KERNEL"},
  {"level.stride", RuleKind::Level, "a stride is at most MAX_STRIDE"},
  {"level.scale", RuleKind::Level, "a scale is at most MAX_SCALE"},
  {"level.nesting", RuleKind::Level, "control flow nests at most MAX_NESTING deep"},
  {"level.list-size", RuleKind::Level, "a list holds at most MAX_TENSOR_LIST_SIZE tensors"},

  {"integer.overflow", RuleKind::Require, "an integer result fits its type"},
  {"accumulator.overflow", RuleKind::Require, "every running sum fits the accumulator"},
  {"divisor.non-zero", RuleKind::Require, "a divisor is not 0"},
  {"shift.amount", RuleKind::Require, "a shift is at least 0 and below the width of the type"},
  {"mul.shift", RuleKind::Require, "the shift is in 0..63 for i32, and 0 for other types"},
  {"pow.finite", RuleKind::Require, "the base and the exponent are finite"},
  {"pow.base", RuleKind::Require, "the base is not negative"},
  {"pow.zero-base", RuleKind::Require, "a base of 0 has a positive exponent"},
  {"cast.not-nan", RuleKind::Require, "NaN is not cast to an integer"},
  {"table.slope", RuleKind::Require, "the difference of neighbouring entries fits i16"},
  {"scale.multiplier", RuleKind::Require, "a multiplier is not negative"},
  {"scale.shift", RuleKind::Require, "a scaling shift is in 2..62"},
  {"scale.value", RuleKind::Require, "a value scaled by a 32-bit multiplier fits in as many bits as the shift"},
  {"index.range", RuleKind::Require, "an index is inside the indexed dimension"},
  {"scatter.unique", RuleKind::Require, "no position is written twice"},
  {"variable.written", RuleKind::Require, "a variable is initialised or written before it is read"},
  {"shape.domain", RuleKind::Require, "a shape operator's operands are in its domain"},
};
// clang-format on

/// A rule, written as its name. An unknown name does not compile.
struct RuleName {
  consteval RuleName(const char *name) {
    while (std::string_view(rule->name) != name)
      ++rule;
  }
  const Rule *rule = kRules;
};

} // namespace tosafuzz
