#include "fuzzers/search/CompiledConstants.h"

#include "generators/values/ValueSweep.h"
#include "tosa/eval/Evaluator.h"

namespace tosafuzz {

/// In a longer program the inputs seldom reach the comparison unchanged.
static constexpr size_t kMaxOperators = 2;
static constexpr unsigned kTriesPerConstant = 3;
static constexpr size_t kMaxRemembered = 1 << 18;
static constexpr int64_t kRows = 256;

/// Whether the program itself has it, as the bounds of a clamp are. There is no
/// end to those, and the generator draws them near the data already.
static bool isOwn(const Program &program, const Tensor &constant) {
  bool found = false;
  walk(program.body, [&](const Node &node) {
    for (const Attribute &entry : node.attrs.entries)
      if (const auto *tensor = std::get_if<Tensor>(&entry.value))
        found |= tensor->isSplat() && tensor->intAt(0) == constant.intAt(0);
  });
  return found;
}

std::optional<Case> CompiledConstants::followUp(const Case &testCase,
                                                const Outcome &outcome,
                                                Random &random) {
  const Program &program = testCase.program;
  if (outcome.verdict != Verdict::Pass || outcome.constants.empty() ||
      testCase.inputs.empty() || operatorCount(program) > kMaxOperators)
    return std::nullopt;
  if (tries.size() > kMaxRemembered)
    tries.clear();
  uint64_t kind =
      mixBits(operatorCount(program), uint64_t(testCase.inputs[0].element()));
  bool isDue = random.chance(0.02);
  for (const Tensor &constant : outcome.constants)
    if (!isOwn(program, constant))
      isDue |= tries[mixBits(kind, constant.intAt(0))]++ < kTriesPerConstant;
  if (!isDue)
    return std::nullopt;
  if (std::optional<Case> swept =
          sweepValues(testCase, kRows, random, outcome.constants))
    return swept;
  Case varied = testCase;
  varied.inputs = varyInputs(testCase, random, outcome.constants);
  if (evaluate(program, varied.inputs).stop)
    return std::nullopt;
  return varied;
}

} // namespace tosafuzz
