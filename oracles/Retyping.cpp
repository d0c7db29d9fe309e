#include "oracles/Retyping.h"

#include "passes/Pipeline.h"
#include "tosa/eval/Evaluator.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <cfloat>
#include <cmath>

namespace tosafuzz {
namespace {

struct Retyping {
  llvm::StringLiteral pass;
  Element from;
  Element to;

  bool narrows() const { return bitWidth(to) < bitWidth(from); }
  bool appliesTo(const Type &type) const {
    return type.element == from && type.quantized.empty();
  }
};

constexpr Retyping kRetypings[] = {
    {"tosa-narrow-i64-to-i32", Element::I64, Element::I32},
    {"tosa-narrow-f64-to-f32", Element::F64, Element::F32},
    {"tosa-convert-integer-type-to-signless", Element::U8, Element::I8},
    {"tosa-convert-integer-type-to-signless", Element::U16, Element::I16},
    {"tosa-convert-integer-type-to-signless", Element::U32, Element::I32},
};

/// Whether the operator computes the same in either type, given that all its
/// operands and results are values of both.
bool isIndifferent(Op op, const Retyping &retyping) {
  Family family = infoOf(op).family;
  if (llvm::is_contained({Family::Layout, Family::Data, Family::Indexing,
                          Family::Select, Family::Foreign},
                         family) ||
      llvm::is_contained({Op::CondIf, Op::Equal, Op::BitwiseAnd, Op::BitwiseOr,
                          Op::BitwiseXor},
                         op))
    return true;
  if (!retyping.narrows())
    return op == Op::Rescale;
  if (family == Family::Comparison ||
      llvm::is_contained({Op::Cast, Op::ArgMax, Op::Maximum, Op::Minimum,
                          Op::Abs, Op::ReduceMax, Op::ReduceMin},
                         op))
    return true;
  return !isFloat(retyping.from) &&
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
               (roundTo(narrow, x) != x || (x != 0 && std::abs(x) < FLT_MIN))) {
      return false;
    }
  }
  return true;
}

std::string obstacle(const Case &testCase, const Retyping &retyping) {
  const Program &program = testCase.program;
  auto affected = [&](ValueId id) {
    return retyping.appliesTo(program.types[id]);
  };
  if (llvm::none_of(llvm::seq<ValueId>(program.types.size()), affected))
    return "";
  std::string reason;
  walk(program.body, [&](const Node &node) {
    bool touches = llvm::any_of(node.operands, affected) ||
                   llvm::any_of(node.results, affected);
    // Only a loop's last values are known here.
    if ((touches && !isIndifferent(node.op, retyping)) ||
        (node.op == Op::WhileLoop && retyping.narrows()))
      reason = "it may change what " + nameOf(node.op).str() + " computes";
  });
  if (!reason.empty() || !retyping.narrows())
    return reason;
  Evaluation all = evaluate(program, testCase.inputs, {.keepValues = true});
  for (auto [id, value] : llvm::enumerate(all.values))
    if (value && affected(id) && !fits(*value, retyping.to))
      return "a value does not fit " + nameOf(retyping.to).str();
  return "";
}

/// The element type that an argument or a result has after the passes.
Element atBoundary(const Case &testCase, ValueId id) {
  const Type &type = testCase.program.types[id];
  for (const Pass &pass : testCase.passes)
    for (const Retyping &retyping : kRetypings) {
      if (!retyping.appliesTo(type) || pass.name() != retyping.pass)
        continue;
      if (!retyping.narrows())
        return retyping.to;
      for (llvm::StringRef option : pass.options())
        if (option.consume_front("convert-function-boundaries") &&
            option != "=false" && option != "=0")
          return retyping.to;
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

bool isRetypingPass(const Pass &pass) {
  return llvm::any_of(kRetypings, [&](const Retyping &retyping) {
    return pass.name() == retyping.pass;
  });
}

std::string whyMeaningMayChange(const Case &testCase) {
  for (const Pass &pass : testCase.passes)
    for (const Retyping &retyping : kRetypings)
      if (pass.name() == retyping.pass)
        if (std::string reason = obstacle(testCase, retyping); !reason.empty())
          return retyping.pass.str() + " need not keep the meaning: " + reason;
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
