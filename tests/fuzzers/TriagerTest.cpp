#include "fuzzers/worker/Triager.h"

#include "compiler/mlir/LinkedCompiler.h"
#include "oracles/Oracles.h"

#include <gtest/gtest.h>

using namespace tosafuzz;

namespace {

/// Compiles every `maximum` as `mistake`, and counts its jobs.
class WrongCompiler : public Compiler {
public:
  explicit WrongCompiler(Op mistake) : mistake(mistake) {}

  Compilation run(const Job &job) override {
    ++jobs;
    Job wrong = job;
    walk(wrong.program.body, [&](Node &node) {
      if (node.op == Op::Maximum)
        node.op = mistake;
    });
    return linked->run(wrong);
  }
  void restart() override {}
  std::string id() const override { return nameOf(mistake).str(); }

  int jobs = 0;

private:
  Op mistake;
  std::unique_ptr<Compiler> linked = makeLinkedCompiler({});
};

Case maximumOfAbs() {
  Case made{.inputs = {Tensor::ofInts(Element::I32, {3}, {-5, 7, 9}),
                       Tensor::ofInts(Element::I32, {3}, {1, 2, 3})},
            .passes = {"cse"}};
  Program &program = made.program;
  for (int value = 0; value < 4; ++value)
    program.addValue(made.inputs[0].type());
  program.body = {
      {0, 1}, {{Op::Abs, {0}, {2}}, {Op::Maximum, {2, 1}, {3}}}, {3}};
  return made;
}

} // namespace

TEST(Triager, AnUnderstudyWithTheSameBugSparesTheCompiler) {
  WrongCompiler alone(Op::Minimum), helped(Op::Minimum), linked(Op::Minimum);
  std::vector<Finding> expected =
      Triager(alone, nullptr).triageCase(maximumOfAbs());
  ASSERT_EQ(expected.size(), 1U);
  Triager investigator(helped, &linked);
  investigator.triageCase(maximumOfAbs());
  helped.jobs = 0;
  std::vector<Finding> found = investigator.triageCase(maximumOfAbs());
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].signature, expected[0].signature);
  EXPECT_EQ(found[0].original, maximumOfAbs());
  EXPECT_LT(helped.jobs * 4, alone.jobs);
}

TEST(Triager, AnUnderstudyWithAnotherBugHasNoSay) {
  WrongCompiler compiler(Op::Minimum), linked(Op::Add);
  std::vector<Finding> found =
      Triager(compiler, &linked).triageCase(maximumOfAbs());
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].compiler, "minimum");
  // It is only asked about the case, and about what that reduces to.
  EXPECT_EQ(linked.jobs, 2);
}

TEST(Triager, SaysWhatTheUnderstudyDoesNotShare) {
  WrongCompiler compiler(Op::Minimum), twin(Op::Minimum), sound(Op::Maximum);
  Failure failure = *judgeCase(compiler, maximumOfAbs()).failure;
  EXPECT_FALSE(
      Triager(compiler, &twin).bucket(maximumOfAbs(), failure).isExternalOnly);
  EXPECT_TRUE(
      Triager(compiler, &sound).bucket(maximumOfAbs(), failure).isExternalOnly);
}

TEST(Triager, ReusesAGuessForADiagnosticButNotForWrongValues) {
  // A comparison cannot give i32, so the verifier refuses it.
  for (Op mistake : {Op::Equal, Op::Minimum}) {
    WrongCompiler compiler(mistake);
    Failure failure = *judgeCase(compiler, maximumOfAbs()).failure;
    Triager investigator(compiler, nullptr);
    uint64_t key = investigator.bucket(maximumOfAbs(), failure).key;
    compiler.jobs = 0;
    EXPECT_EQ(investigator.bucket(maximumOfAbs(), failure).key, key);
    EXPECT_EQ(compiler.jobs != 0, mistake == Op::Minimum);
  }
}
