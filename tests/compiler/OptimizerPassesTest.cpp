// Every row of the optimiser's table is a pass that MLIR takes, with every
// option that can be drawn, and every schedule transforms something.

#include "generators/Generator.h"
#include "passes/Catalog.h"
#include "passes/Options.h"
#include "passes/Schedules.h"
#include "tests/compiler/Programs.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tosafuzz::testing {
namespace {

TEST(OptimizerPasses, EachRunsOnAnEmptyFunctionWithAnyOptions) {
  Random random(1);
  for (const PassInfo &row : optimizerPasses())
    for (int draw = 0; draw < (row.text.contains('|') ? 60 : 3); ++draw) {
      Pass pass = drawOptions(row, draw == 0 ? 1 : 0.5, 3, random);
      Compilation result = linked().run(
          {.text = "func.func @main() { return }", .passes = {pass}});
      // A schedule may find no operation to work on.
      bool found = isSchedule(pass) && result.status == Status::PassFailed;
      ASSERT_TRUE(result.status == Status::Done || found)
          << pass << ": " << result.message;
    }
}

TEST(OptimizerPasses, EachNamesOnlyRowsAsWhatEnablesIt) {
  for (const PassInfo &row : optimizerPasses())
    for (llvm::StringRef name : llvm::split(row.enabledBy, ' '))
      EXPECT_TRUE(name.empty() || findOptimizerPass(name)) << name.str();
}

TEST(OptimizerPasses, EachScheduleChangesSomeProgram) {
  std::set<std::string> idle;
  for (const PassInfo &row : optimizerPasses())
    if (row.name().starts_with("schedule-"))
      idle.insert(row.name().str());
  GeneratorOptions options{.ops = {Op::MatMul, Op::Conv2D, Op::DepthwiseConv2D,
                                   Op::MaxPool2D, Op::Add, Op::Pad},
                           .types = {Element::F32},
                           .meanOperators = 2};
  options.passWeight = [&](llvm::StringRef name, unsigned) {
    return idle.contains(name.str()) ? 30 : 1;
  };
  for (int seed = 0; seed < 2000 && !idle.empty(); ++seed) {
    Random random(seed);
    Case testCase = generateCase(Oracle::Optimizer, options, random);
    while (!testCase.passes.empty() &&
           !idle.contains(testCase.passes.back().name().str()))
      testCase.passes.pop_back();
    if (testCase.passes.empty())
      continue;
    Compilation result =
        linked().run({testCase.program, "", {}, testCase.passes});
    if (result.status == Status::Done &&
        !llvm::is_contained(result.idlePasses, testCase.passes.size() - 1))
      idle.erase(testCase.passes.back().name().str());
  }
  EXPECT_EQ(idle, std::set<std::string>());
}

} // namespace
} // namespace tosafuzz::testing
