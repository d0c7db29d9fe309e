// The interpreter agrees with the JIT on lowered programs, and with the
// reference on programs that are still TOSA. --gtest_random_seed=N tries
// others.

#include "generators/Generator.h"
#include "tests/compiler/Programs.h"
#include "tosa/eval/Judge.h"

namespace tosafuzz::testing {
namespace {

Case caseFor(Oracle oracle, int index) {
  Random random(GTEST_FLAG_GET(random_seed) * 1000 + index);
  return generateCase(oracle, {}, random);
}

/// Whether two correct executions of its lowering may differ, since a library
/// approximates one of its operators.
bool isApproximate(const Program &program) {
  bool found = false;
  walk(program.body, [&](const Node &node) {
    found |= llvm::is_contained({Op::Cos, Op::Erf, Op::Exp, Op::FFT2D, Op::Log,
                                 Op::Pow, Op::RFFT2D, Op::Rsqrt, Op::Sigmoid,
                                 Op::Sin, Op::Tanh},
                                node.op);
  });
  return found;
}

bool isAllowed(const Case &testCase, llvm::ArrayRef<Tensor> results) {
  Evaluation reference = evaluate(testCase.program, testCase.inputs);
  return !reference.stop &&
         judgeResults(testCase.program, testCase.inputs, reference, results)
             .wrong.empty();
}

void expectSame(llvm::ArrayRef<Tensor> interpreted,
                llvm::ArrayRef<Tensor> expected, int index) {
  ASSERT_EQ(interpreted.size(), expected.size());
  for (auto [ours, theirs] : llvm::zip(interpreted, expected))
    EXPECT_TRUE(ours == theirs) << "case " << index << ": " << toString(ours)
                                << " but expected " << toString(theirs);
}

TEST(InterpreterAgreement, WithTheJit) {
  int compared = 0;
  for (int index = 0; index < 150; ++index) {
    Case testCase = caseFor(Oracle::Lowering, index);
    if (isApproximate(testCase.program))
      continue;
    Job job{testCase.program, "", testCase.inputs, testCase.passes,
            Finish::Interpret};
    Compilation interpreted = linked().run(job);
    if (interpreted.step == Stage::Interpret)
      EXPECT_TRUE(interpreted.status == Status::Done ||
                  interpreted.status == Status::Undefined)
          << "case " << index << ": " << interpreted.message;
    if (interpreted.status != Status::Done)
      continue;
    job.finish = Finish::Execute;
    Compilation executed = linked().run(job);
    // The passes that lead to machine code have bugs of their own.
    if (!executed.results || (isAllowed(testCase, *interpreted.results) &&
                              !isAllowed(testCase, *executed.results)))
      continue;
    expectSame(*interpreted.results, *executed.results, index);
    ++compared;
  }
  EXPECT_GT(compared, 50);
}

TEST(InterpreterAgreement, WithTheJitAfterTheOptimiser) {
  int compared = 0;
  for (int index = 0; index < 200; ++index) {
    Case testCase = caseFor(Oracle::Optimizer, index);
    if (isApproximate(testCase.program))
      continue;
    Job job{testCase.program, "", testCase.inputs, testCase.passes,
            Finish::Interpret};
    Compilation interpreted = linked().run(job);
    if (interpreted.status != Status::Done)
      continue;
    job.finish = Finish::Execute;
    Compilation executed = linked().run(job);
    // The passes that lead to machine code have bugs of their own. A vector's
    // lanes may be summed in any order, so two allowed results may differ.
    if (!executed.results || isAllowed(testCase, *interpreted.results)) {
      compared += executed.results == interpreted.results;
      continue;
    }
    expectSame(*interpreted.results, *executed.results, index);
  }
  EXPECT_GT(compared, 60);
}

TEST(InterpreterAgreement, WithTheReferenceOnTosa) {
  int compared = 0;
  for (int index = 0; index < 500; ++index) {
    Case testCase = caseFor(Oracle::Rewrite, index);
    Evaluation reference =
        evaluate(testCase.program, testCase.inputs, {.nominal = true});
    Compilation interpreted = linked().run(
        {testCase.program, "", testCase.inputs, {}, Finish::Interpret});
    if (reference.stop || interpreted.step == Stage::Verify)
      continue;
    ASSERT_EQ(interpreted.status, Status::Done)
        << "case " << index << ": " << interpreted.message;
    std::vector<Tensor> expected;
    expected.reserve(reference.results.size());
    for (const Allowed &result : reference.results)
      expected.push_back(result.representative());
    expectSame(*interpreted.results, expected, index);
    ++compared;
  }
  EXPECT_GT(compared, 400);
}

} // namespace
} // namespace tosafuzz::testing
