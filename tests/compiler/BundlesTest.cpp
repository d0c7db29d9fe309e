// Several programs in one compilation, on a back end that is our evaluator.

#include "compiler/run/Bundles.h"

#include "compiler/run/BackEnd.h"
#include "tosa/eval/Evaluator.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

/// It crashes on `clz`.
class Evaluating final : public Compiler {
public:
  explicit Evaluating(int &runs) : runs(runs) {}

  Compilation run(const Job &job) override {
    ++runs;
    if (llvm::is_contained(
            llvm::map_range(job.program.body.nodes, std::mem_fn(&Node::op)),
            Op::Clz))
      return {.status = Status::Crashed};
    auto resultsFor = [&](const std::vector<Tensor> &inputs) {
      std::vector<Tensor> results;
      for (const Allowed &result : evaluate(job.program, inputs).results)
        results.push_back(result.representative());
      return results;
    };
    Compilation done{.results = resultsFor(job.inputs)};
    for (const std::vector<Tensor> &inputs : job.moreInputs)
      done.moreResults.push_back(resultsFor(inputs));
    return done;
  }
  Capabilities capabilities() const override {
    Capabilities can = backEndCapabilities();
    can.batchSize = 16;
    return can;
  }
  void restart() override {}
  std::string id() const override { return "evaluating"; }

private:
  int &runs;
};

std::vector<Tensor> just(int64_t value) {
  return {Tensor::ofInts(Element::I32, {1}, {value})};
}

Job jobOf(Op op, int64_t input) {
  Job job{.inputs = just(input), .finish = Finish::Execute};
  ValueId argument = job.program.addValue(job.inputs[0].type());
  ValueId result = job.program.addValue(job.inputs[0].type());
  job.program.body = {{argument}, {Node{op, {argument}, {result}}}, {result}};
  return job;
}

TEST(Bundles, EachJobGetsItsOwnResultsOfOneRun) {
  int runs = 0;
  auto compiler = bundling(std::make_unique<Evaluating>(runs));
  std::vector<Job> jobs{jobOf(Op::Abs, -3), jobOf(Op::BitwiseNot, 4),
                        jobOf(Op::Abs, -7)};
  jobs[1].moreInputs = {just(0)};
  compiler->prefetch(jobs);
  EXPECT_EQ(compiler->run(jobs[2]).results, just(7));
  Compilation second = compiler->run(jobs[1]);
  EXPECT_EQ(second.results, just(-5));
  ASSERT_EQ(second.moreResults.size(), 1U);
  EXPECT_EQ(second.moreResults[0], just(-1));
  EXPECT_TRUE(compiler->run(jobs[0]).moreResults.empty());
  EXPECT_EQ(runs, 1);
  // Triage asks again, and must see the program alone.
  EXPECT_EQ(compiler->run(jobs[0]).results, just(3));
  EXPECT_EQ(runs, 2);
}

TEST(Bundles, AFailureIsChargedToTheJobThatCausesIt) {
  int runs = 0;
  auto compiler = bundling(std::make_unique<Evaluating>(runs));
  std::vector<Job> jobs{jobOf(Op::Abs, -1), jobOf(Op::Abs, -2),
                        jobOf(Op::Clz, 3), jobOf(Op::Abs, -4)};
  compiler->prefetch(jobs);
  for (auto [index, job] : llvm::enumerate(jobs))
    EXPECT_EQ(compiler->run(job).status,
              index == 2 ? Status::Crashed : Status::Done);
}

TEST(Bundles, JobsWithOtherOptionsStayApart) {
  int runs = 0;
  auto compiler = bundling(std::make_unique<Evaluating>(runs));
  std::vector<Job> jobs{jobOf(Op::Abs, -1), jobOf(Op::Abs, -2)};
  jobs[1].options = {"-O3"};
  compiler->prefetch(jobs);
  EXPECT_EQ(runs, 0);
}

} // namespace
} // namespace tosafuzz::testing
