#include "triage/SizeLimits.h"

#include "oracles/Oracles.h"
#include "tosa/spec/Operators.h"
#include "triage/reduce/Edits.h"

#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {

/// A size up to this is one that any small program may need.
static constexpr int64_t kUnremarkable = 4;

/// What the operand's size along the axis counts, where it has a usual name.
static llvm::StringRef usualName(Op op, size_t operand, size_t axis,
                                 size_t rank) {
  static constexpr const char *kImage[] = {"batches", "rows", "columns",
                                           "input channels"};
  static constexpr const char *kFilter[] = {"output channels", "kernel rows",
                                            "kernel columns", "input channels"};
  static constexpr const char *kDepthwise[] = {"kernel rows", "kernel columns",
                                               "input channels",
                                               "outputs for each channel"};
  static constexpr const char *kProduct[2][3] = {
      {"batches", "rows", "terms in each sum"},
      {"batches", "terms in each sum", "columns"}};
  Family family = infoOf(op).family;
  if (family == Family::MatMul && operand < 2 && rank == 3)
    return kProduct[operand][axis];
  if (rank != 4 || (family != Family::Convolution &&
                    family != Family::Pooling && family != Family::Image))
    return "";
  return operand == 0                ? kImage[axis]
         : op == Op::DepthwiseConv2D ? kDepthwise[axis]
                                     : kFilter[axis];
}

std::string explainSizes(Compiler &compiler, const Case &testCase,
                         std::vector<Experiment> &experiments) {
  if (!comparesValues(testCase.oracle))
    return "";
  std::vector<std::string> needed;
  std::vector<Program> tried;
  walk(testCase.program.body, [&](const Node &node) {
    for (auto [operand, id] : llvm::enumerate(node.operands)) {
      const Tensor *leaf = leafOf(testCase, id);
      const OperandInfo &info = operandInfo(node.op, operand);
      if (!leaf || info.role != Role::Data)
        continue;
      for (auto [axis, size] : llvm::enumerate(leaf->shape())) {
        std::optional<Case> smaller =
            size > kUnremarkable ? withSize(testCase, id, axis, size - 1)
                                 : std::nullopt;
        if (!smaller || llvm::is_contained(tried, smaller->program))
          continue;
        tried.push_back(smaller->program);
        Outcome outcome = judgeCase(compiler, *smaller);
        if (!outcome.failure && outcome.verdict != Verdict::Pass)
          continue;
        std::string name =
            usualName(node.op, operand, axis, leaf->shape().size()).str();
        if (name.empty())
          name = "elements along axis " + std::to_string(axis) + " of " +
                 nameOf(node.op).str() + "'s " + info.name.str();
        experiments.push_back({"use " + std::to_string(size - 1) + " " + name,
                               outcome.failure.has_value()});
        if (!outcome.failure)
          needed.push_back(std::to_string(size) + " " + name);
      }
    }
  });
  if (needed.empty())
    return "";
  return "It goes wrong from " + llvm::join(needed, " and ") +
         " on: with one fewer it does not.";
}

} // namespace tosafuzz
