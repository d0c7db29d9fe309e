// MLIR's verifier accepts the programs that the generators make.

#include "compiler/Compiler.h"
#include "compiler/mlir/LinkedCompiler.h"
#include "generators/Generator.h"
#include "generators/mutate/Mutation.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>

#include <map>

namespace tosafuzz {
namespace {

/// Faults of MLIR 22's verifier that legal programs meet. A campaign reports
/// each, so the generators must not avoid them.
constexpr llvm::StringLiteral kVerifierFaults[] = {
    // It crashes on a zero point or a shift that is a dense_resource.
    "does not provide iteration facilities",
    // It compares a hidden size as if it were a number.
    "-9223372036854775808",
    // It broadcasts the ranked operands alone, though an unranked one may
    // widen.
    "not broadcast compatible with broadcasted operands",
};

bool hasComputedPadding(const Program &program) {
  std::vector<const Node *> producers = definitions(program);
  return llvm::any_of(producers, [&](const Node *node) {
    return node && node->op == Op::Pad &&
           producers[node->operands[1]]->op != Op::ConstShape;
  });
}

TEST(Generated, MlirAcceptsTenThousandPrograms) {
  std::unique_ptr<Compiler> compiler = makeLinkedCompiler({});
  std::map<std::string, std::vector<int>> refusals;
  int refused = 0;
  for (int seed = 0; seed < 10000; ++seed) {
    Random random(seed);
    Oracle oracle = allOracles()[1 + seed % 3];
    Case testCase = generateCase(oracle, {}, random);
    if (seed % 4 == 0)
      testCase = mutateCase(testCase, {}, random);
    Compilation compilation = compiler->run({testCase.program});
    if (compilation.status == Status::Done)
      continue;
    ++refused;
    // It fails, without a word, on a pad whose padding is not a constant.
    if (compilation.op == "tosa.pad" && hasComputedPadding(testCase.program))
      continue;
    if (llvm::none_of(kVerifierFaults, [&](llvm::StringRef fault) {
          return llvm::StringRef(compilation.message).contains(fault);
        }))
      refusals[nameOf(compilation.step) + " " + compilation.op + " " +
               compilation.message]
          .push_back(seed);
  }
  EXPECT_LT(refused, 500);
  for (const auto &[message, seeds] : refusals)
    ADD_FAILURE() << message << " (" << seeds.size()
                  << " times, first with seed " << seeds.front() << ")";
}

} // namespace
} // namespace tosafuzz
