// MLIR's verifier accepts the programs that the generators make.

#include "compiler/Compiler.h"
#include "generators/Generator.h"

#include <gtest/gtest.h>

#include <map>

namespace tosafuzz {
namespace {

TEST(Generated, MlirAcceptsTenThousandPrograms) {
  std::unique_ptr<Compiler> compiler = makeLinkedCompiler({});
  std::map<std::string, std::vector<int>> refusals;
  for (int seed = 0; seed < 10000; ++seed) {
    Random random(seed);
    Oracle oracle = allOracles()[1 + seed % 3];
    Case testCase = generateCase(oracle, {}, random);
    if (seed % 4 == 0)
      testCase = mutateCase(testCase, {}, random);
    Compilation compilation = compiler->run({testCase.program});
    if (compilation.status != Status::Done)
      refusals[compilation.op + " " + compilation.message].push_back(seed);
  }
  for (const auto &[message, seeds] : refusals)
    ADD_FAILURE() << message << " (" << seeds.size()
                  << " times, first with seed " << seeds.front() << ")";
}

} // namespace
} // namespace tosafuzz
