#include "oracles/Retyping.h"

#include "tosa/eval/Evaluator.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>

namespace tosafuzz {
namespace {

bool narrows(const TypeChange &change) {
  return bitWidth(change.to) < bitWidth(change.from);
}

bool appliesTo(const TypeChange &change, const Type &type) {
  return type.element == change.from && type.quantized.empty();
}

llvm::ArrayRef<TypeChange> typeChangesOf(const Pass &pass) {
  const PassInfo *info = findPass(pass.name());
  return info ? info->typeChanges : llvm::ArrayRef<TypeChange>();
}

/// Whether the operator computes the same in either type, given that all its
/// operands and results are values of both.
bool isIndifferent(Op op, const TypeChange &change) {
  Family family = infoOf(op).family;
  if (llvm::is_contained({Family::Layout, Family::Data, Family::Indexing,
                          Family::Select, Family::Foreign},
                         family) ||
      llvm::is_contained({Op::CondIf, Op::Equal, Op::BitwiseAnd, Op::BitwiseOr,
                          Op::BitwiseXor},
                         op))
    return true;
  if (!narrows(change))
    return op == Op::Rescale;
  if (family == Family::Comparison ||
      llvm::is_contained({Op::Cast, Op::ArgMax, Op::Maximum, Op::Minimum,
                          Op::Abs, Op::ReduceMax, Op::ReduceMin},
                         op))
    return true;
  return !isFloat(change.from) &&
         llvm::is_contained(
             {Op::Add, Op::Sub, Op::IntDiv, Op::Clamp, Op::BitwiseNot}, op);
}

bool fits(const Allowed &value, Element narrow) {
  Tensor one = value.representative();
  for (int64_t i = 0; i < value.size(); ++i) {
    if (!isFloat(narrow)) {
      IntRange range = value.rangeAt(i);
      if (range.low < minOf(narrow) || range.high > maxOf(narrow))
        return false;
    } else if (double x = one.floatAt(i);
               !std::isnan(x) &&
               (roundTo(narrow, x) != x ||
                (x != 0 && std::abs(x) < formatOf(narrow).leastNormal))) {
      return false;
    }
  }
  return true;
}

std::string obstacle(const Case &testCase, const TypeChange &change) {
  const Program &program = testCase.program;
  auto affected = [&](ValueId id) {
    return appliesTo(change, program.types[id]);
  };
  if (llvm::none_of(llvm::seq<ValueId>(program.types.size()), affected))
    return "";
  std::string reason;
  walk(program.body, [&](const Node &node) {
    bool touches = llvm::any_of(node.operands, affected) ||
                   llvm::any_of(node.results, affected);
    // Only a loop's last values are known here.
    if ((touches && !isIndifferent(node.op, change)) ||
        (node.op == Op::WhileLoop && narrows(change)))
      reason = "it may change what " + nameOf(node.op).str() + " computes";
  });
  if (!reason.empty() || !narrows(change))
    return reason;
  Evaluation all = evaluate(program, testCase.inputs, {.keepValues = true});
  for (auto [id, value] : llvm::enumerate(all.values))
    if (value && affected(id) && !fits(*value, change.to))
      return "a value does not fit " + nameOf(change.to).str();
  return "";
}

/// The element type that an argument or a result has after the passes.
Element atBoundary(const Case &testCase, ValueId id) {
  const Type &type = testCase.program.types[id];
  for (const Pass &pass : testCase.passes)
    for (const TypeChange &change : typeChangesOf(pass)) {
      if (!appliesTo(change, type))
        continue;
      if (!narrows(change))
        return change.to;
      for (llvm::StringRef option : pass.options())
        if (option.consume_front("convert-function-boundaries") &&
            option != "=false" && option != "=0")
          return change.to;
    }
  return type.element;
}

Tensor converted(const Tensor &tensor, Element element) {
  if (tensor.element() == element)
    return tensor;
  if (!isFloat(element))
    return Tensor::ofInts(element, tensor.shape(), tensor.words().vec());
  return Tensor::ofFloats(
      element, tensor.shape(),
      llvm::map_to_vector(tensor.words(), std::bit_cast<double, int64_t>));
}

} // namespace

bool isRetypingPass(const Pass &pass) { return !typeChangesOf(pass).empty(); }

static std::string whyApproximated(const Program &program,
                                   const PassInfo &pass) {
  std::string reason;
  walk(program.body, [&](const Node &node) {
    if (llvm::is_contained(pass.approximates, node.op))
      reason = "it may approximate " + nameOf(node.op).str();
  });
  return reason;
}

std::string whyMeaningMayChange(const Case &testCase, const PassInfo &pass) {
  switch (pass.contract) {
  case Contract::Exact:
  // The specification's bounds hold for every order of a sum.
  case Contract::MayReassociate:
    break;
  case Contract::MayApproximate:
    return whyApproximated(testCase.program, pass);
  case Contract::ChangesTypes:
    for (const TypeChange &change : pass.typeChanges)
      if (std::string reason = obstacle(testCase, change); !reason.empty())
        return reason;
  }
  return "";
}

std::string whyMeaningMayChange(const Case &testCase) {
  for (const Pass &pass : testCase.passes)
    if (const PassInfo *info = findPass(pass.name()))
      if (std::string why = whyMeaningMayChange(testCase, *info); !why.empty())
        return pass.name().str() + " need not keep the meaning: " + why;
  return "";
}

std::vector<Tensor> retypedInputs(const Case &testCase) {
  std::vector<Tensor> inputs = testCase.inputs;
  for (auto [input, id] : llvm::zip(inputs, testCase.program.body.arguments))
    input = converted(input, atBoundary(testCase, id));
  return inputs;
}

void restoreResultTypes(const Case &testCase, std::vector<Tensor> &results) {
  for (auto [result, id] : llvm::zip(results, testCase.program.body.results))
    if (result.element() == atBoundary(testCase, id))
      result = converted(result, testCase.program.types[id].element);
}

} // namespace tosafuzz
