#include "tosa/ops/Call.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {

IntRange truncate(Element element, WideRange range) {
  int64_t low = wrapTo(element, static_cast<int64_t>(range.low));
  Wide high = low + (range.high - range.low);
  if (high > maxOf(element))
    return {minOf(element), maxOf(element)};
  return {low, static_cast<int64_t>(high)};
}

WideRange zeroExtend(Element element, WideRange range) {
  Wide modulus = Wide{1} << bitWidth(element);
  if (range.low >= 0)
    return range;
  return range.high < 0 ? range + modulus : WideRange(0, modulus - 1);
}

Shape stridesOf(llvm::ArrayRef<int64_t> shape) {
  Shape strides(shape.size(), 1);
  for (size_t i = shape.size(); i > 1; --i)
    strides[i - 2] = strides[i - 1] * shape[i - 1];
  return strides;
}

std::vector<int64_t> stridedIndices(llvm::ArrayRef<int64_t> shape,
                                    llvm::ArrayRef<int64_t> strides,
                                    int64_t offset) {
  // Each axis, innermost first, repeats the indices so far, a stride further.
  std::vector<int64_t> indices(elementCount(shape));
  indices[0] = offset;
  int64_t done = 1;
  for (size_t axis = shape.size(); axis-- > 0; done *= shape[axis])
    for (int64_t i = done; i < done * shape[axis]; ++i)
      indices[i] = indices[i - done] + strides[axis];
  return indices;
}

Allowed transposed(const Allowed &input, llvm::ArrayRef<int64_t> perms) {
  Shape inputStrides = stridesOf(input.shape()), shape, strides;
  for (int64_t axis : perms) {
    shape.push_back(input.shape()[axis]);
    strides.push_back(inputStrides[axis]);
  }
  return input.gather(shape, stridedIndices(shape, strides));
}

Stop stopFor(Violation violation) {
  std::string message = toString(violation);
  return {violation.rule->kind == RuleKind::Require ? Stop::Cause::Unpredictable
                                                    : Stop::Cause::Illegal,
          std::move(violation), std::move(message)};
}

Stop unsupportedStop(const Node &node, const llvm::Twine &why) {
  return {Stop::Cause::Unsupported,
          {nullptr, node.op, why.str(), node.line},
          (nameOf(node.op) + ": " + why).str()};
}

Call::Call(const Site &site, const EvalOptions &options,
           llvm::ArrayRef<const Allowed *> operands)
    : site(site), attrs(site.attrs), options(options), operands(operands),
      shape(*site.result),
      element(site.node.results.empty() ? Element::Index
                                        : site.resultElement()),
      format(formatOf(element)), least(minOf(element)), most(maxOf(element)) {}

void Call::unpredictable(RuleName rule, bool certain,
                         const llvm::Twine &detail) {
  if (options.unpredictableRows)
    spoiled = true;
  else if (!stop || (certain && !stop->violation.certain))
    stop = stopFor(
        {rule.rule, site.node.op, detail.str(), site.node.line, certain});
}

IntRange Call::outOfRange(WideRange value, int64_t least, int64_t most,
                          RuleName rule) {
  int64_t shown = value.low < least ? value.clip(INT64_MIN, INT64_MAX).low
                                    : value.clip(INT64_MIN, INT64_MAX).high;
  bool fits = shown < least || shown > most;
  unpredictable(rule, value.high < least || value.low > most,
                (fits ? llvm::Twine(shown) : llvm::Twine("the value")) +
                    " is outside " + llvm::Twine(least) + ".." +
                    llvm::Twine(most));
  return value.clip(least, most);
}

void Call::unsupported(const llvm::Twine &why) {
  if (!stop)
    stop = unsupportedStop(site.node, why);
}

bool Call::checkStepLimit(Wide steps) {
  if (steps > options.maxOperatorSteps)
    unsupported("it takes more than the evaluator's limit of " +
                llvm::Twine(options.maxOperatorSteps) + " steps");
  return steps <= options.maxOperatorSteps;
}

void Call::spoilRowOf(int64_t index, int64_t count) {
  llvm::BitVector &rows = *options.unpredictableRows;
  if (shape.empty() || shape[0] != rows.size() || count < shape[0])
    rows.set();
  else
    rows.set(index / (count / shape[0]));
  spoiled = false;
}

void Call::yield(Allowed result) {
  if (spoiled)
    spoilRowOf(0, 0);
  if (options.nominal && !result.exact())
    result = Allowed(result.representative());
  results.push_back(std::move(result));
}

Allowed Call::broadcast(size_t operand) const {
  const Allowed &input = in(operand);
  if (input.isSplat() || input.shape() == shape)
    return input.reshaped(shape);
  Shape strides = stridesOf(input.shape());
  for (auto [stride, size] : llvm::zip(strides, input.shape()))
    if (size == 1)
      stride = 0;
  return input.gather(shape, stridedIndices(shape, strides));
}

void runReshape(Call &call) { call.yield(call.in(0).reshaped(call.shape)); }

} // namespace tosafuzz
