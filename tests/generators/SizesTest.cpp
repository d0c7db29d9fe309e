// Large programs are as well defined as tiny ones, every operator gets large,
// and a sweep has the values that it promises.

#include "generators/Generator.h"
#include "generators/values/HardValues.h"
#include "generators/values/ValueSweep.h"
#include "tests/generators/Expectations.h"
#include "tosa/eval/Work.h"

#include "llvm/ADT/StringExtras.h"

#include <bit>
#include <set>

namespace tosafuzz {
namespace {

TEST(Sizes, EveryClassIsLegalAndPredictable) {
  for (SizeClass sizes : allSizeClasses())
    for (int seed = 0; seed < 25; ++seed) {
      Random random(seed);
      ASSERT_TRUE(isLegalAndPredictable(
          generateCase(Oracle::Codegen, {.sizes = sizes}, random)))
          << nameOf(sizes).str() << " " << seed;
    }
}

TEST(Sizes, TheDraftIsLegalAndPredictableToo) {
  GeneratorOptions options{.target = kDraft};
  int isNewer = 0;
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    Case testCase = generateCase(Oracle::Rewrite, options, random);
    ASSERT_TRUE(isLegalAndPredictable(testCase)) << seed;
    isNewer += defaultTargetOf(testCase.program).version == kSpec1_1Draft;
  }
  EXPECT_GT(isNewer, 40);
}

TEST(Sizes, EveryOperatorGetsTwoAxesOverSixteen) {
  GeneratorOptions options{.sizes = SizeClass::Tile};
  std::set<llvm::StringRef> small;
  std::set<llvm::StringRef> large;
  Random random(1);
  for (int round = 0; round < 30 && (round == 0 || !small.empty()); ++round)
    for (Op op : allOps()) {
      if (large.contains(nameOf(op)) || isConstant(op))
        continue;
      options.ops = {op};
      if (sweepLength(options) == 0)
        continue;
      std::optional<Case> made = sweepCase(random.below(sweepLength(options)),
                                           Oracle::Codegen, options, random);
      bool isLarge =
          made && llvm::any_of(made->program.types, [](const Type &type) {
            return llvm::count_if(type.shape,
                                  [](int64_t size) { return size > 16; }) >= 2;
          });
      (isLarge ? large : small).insert(nameOf(op));
      if (isLarge)
        small.erase(nameOf(op));
    }
  EXPECT_EQ(llvm::join(small, " "), "");
  EXPECT_GT(large.size(), 60U);
}

TEST(Sweeps, ARowOfSixteenBitsGetsEveryInput) {
  GeneratorOptions options{.ops = {Op::BitwiseNot},
                           .types = {Element::I16},
                           .sizes = SizeClass::Values};
  std::vector<size_t> rows = narrowRows(options);
  ASSERT_EQ(rows.size(), 1U);
  Random random(1);
  std::optional<Case> swept =
      sweepCase(rows.front(), Oracle::Codegen, options, random);
  ASSERT_TRUE(swept);
  llvm::ArrayRef<int64_t> words = swept->inputs.at(0).words();
  EXPECT_EQ(std::set(words.begin(), words.end()).size(), 65536U);
}

TEST(Sweeps, SomeValuesNearATieRoundDifferentlyInTwoSteps) {
  // To nearest, with ties to even.
  auto roundTo = [](int bits, int64_t value) {
    int dropped = std::bit_width(uint64_t(value)) - bits;
    return dropped <= 0
               ? value
               : std::llrint(std::ldexp(double(value), -dropped)) << dropped;
  };
  Random random(1);
  int differing = 0;
  for (int draw = 0; draw < 1000; ++draw) {
    int64_t value = std::abs(drawNearTie(Element::I32, Element::BF16, random));
    differing += roundTo(8, value) != roundTo(8, roundTo(24, value));
  }
  // Among random values it is one in 131,072.
  EXPECT_GT(differing, 10);
}

} // namespace
} // namespace tosafuzz
