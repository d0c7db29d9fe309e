// What every generated case promises, for the tests of the generators.

#pragma once

#include "generators/Generator.h"
#include "tosa/eval/Evaluator.h"
#include "tosa/spec/Legality.h"

#include <gtest/gtest.h>

namespace tosafuzz {

inline const Target kDraft{featuresIn(kSpec1_1Draft), Level::EightK,
                           kSpec1_1Draft};

inline constexpr Oracle kLegalOracles[] = {Oracle::Rewrite, Oracle::Lowering,
                                           Oracle::Codegen, Oracle::Shapes};

inline testing::AssertionResult isLegalAndPredictable(const Case &testCase) {
  if (llvm::Error error = checkStructure(testCase.program))
    return testing::AssertionFailure() << llvm::toString(std::move(error));
  Legality legality = checkProgram(testCase.program, testCase.target);
  if (!legality.isLegal())
    return testing::AssertionFailure() << toString(legality.violations.front());
  if (testCase.inputs.size() != testCase.program.body.arguments.size())
    return testing::AssertionFailure() << "the inputs are incomplete";
  Evaluation evaluation = evaluate(testCase.program, testCase.inputs);
  if (evaluation.stop)
    return testing::AssertionFailure() << evaluation.stop->message;
  if (evaluation.results.empty())
    return testing::AssertionFailure() << "there is no result";
  return testing::AssertionSuccess();
}

} // namespace tosafuzz
