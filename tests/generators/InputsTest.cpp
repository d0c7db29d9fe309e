// drawInputs completes the inputs of programs that it did not make.

#include "generators/grow/Inputs.h"
#include "tests/generators/Expectations.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <set>

namespace tosafuzz {
namespace {

/// One operator on arguments.
Program programOf(Op op, const std::vector<Type> &arguments, Type result) {
  Program program;
  Node node{op};
  for (const Type &type : arguments)
    node.operands.push_back(program.addValue(type));
  node.results = {program.addValue(std::move(result))};
  program.body = {node.operands, {node}, node.results};
  return program;
}

llvm::Expected<std::vector<Tensor>>
draw(const Program &program, std::vector<std::optional<Tensor>> given = {}) {
  given.resize(program.body.arguments.size());
  Random random(1);
  return drawInputs(program, given, random);
}

TEST(Inputs, NearlyAllGeneratedProgramsGetPredictableOnes) {
  int good = 0;
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    Case testCase = generateCase(Oracle::Lowering, {}, random);
    llvm::Expected<std::vector<Tensor>> inputs = draw(testCase.program);
    if (!inputs) {
      llvm::consumeError(inputs.takeError());
      continue;
    }
    testCase.inputs = *inputs;
    good += isLegalAndPredictable(testCase) ? 1 : 0;
  }
  EXPECT_GE(good, 360);
}

TEST(Inputs, AModelGetsFiniteVariedFloatsAndABatchSize) {
  Type image{Element::F32, {kDynamic, 32, 32, 3}};
  Tensor input = llvm::cantFail(draw(programOf(Op::Abs, {image}, image)))[0];
  EXPECT_EQ(input.shape(), (Shape{2, 32, 32, 3}));
  std::set<double> values;
  for (int64_t i = 0; i < input.size(); ++i) {
    ASSERT_LE(std::abs(input.floatAt(i)), 2);
    values.insert(input.floatAt(i));
  }
  EXPECT_GT(values.size(), 6000U);
}

TEST(Inputs, HiddenSizesFollowFromGivenInputsAndResults) {
  Type any{Element::I32, {kDynamic}};
  Tensor given = Tensor::ofInts(Element::I32, {37}, {5});
  auto inputs =
      llvm::cantFail(draw(programOf(Op::Add, {any, any}, any), {given}));
  EXPECT_TRUE(inputs[0] == given);
  EXPECT_EQ(inputs[1].shape(), Shape{37});

  inputs =
      llvm::cantFail(draw(programOf(Op::Abs, {any}, {Element::I32, {41}})));
  EXPECT_EQ(inputs[0].shape(), Shape{41});
}

TEST(Inputs, ScatterIndicesAreInRangeAndDistinct) {
  Type values{Element::F32, {2, 500, 4}};
  Case testCase{programOf(Op::Scatter,
                          {values, {Element::I32, {2, 500}}, values}, values)};
  testCase.inputs = llvm::cantFail(draw(testCase.program));
  EXPECT_TRUE(isLegalAndPredictable(testCase));
}

TEST(Inputs, ImpossibleSizesAreAnError) {
  Program program = programOf(Op::Abs, {{Element::F32, {kDynamic, 2}}},
                              {Element::F32, {3, 3}});
  llvm::Expected<std::vector<Tensor>> inputs = draw(program);
  ASSERT_FALSE(inputs);
  EXPECT_NE(llvm::toString(inputs.takeError()).find("hidden dimensions"),
            std::string::npos);
}

} // namespace
} // namespace tosafuzz
