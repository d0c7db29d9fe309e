// The evaluator against results that Arm's reference model computed, and
// against programs that only look like bugs.

#include "compiler/mlir/reader/Reader.h"
#include "support/Files.h"
#include "tests/helpers/Paths.h"
#include "tosa/eval/Judge.h"
#include "tosa/spec/Legality.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

std::vector<Tensor> given(const std::vector<std::optional<Tensor>> &tensors) {
  std::vector<Tensor> all;
  all.reserve(tensors.size());
  for (const std::optional<Tensor> &tensor : tensors)
    all.push_back(tensor.value());
  return all;
}

/// Changes each integer by one, and each float by its own size and at least
/// one.
Tensor moved(const Tensor &result) {
  Element element = result.element();
  std::vector<int64_t> words = result.expandedWords();
  for (int64_t &word : words) {
    auto value = std::bit_cast<double>(word);
    double far = value - std::copysign(std::max(std::abs(value), 1.0), value);
    word = isFloat(element) ? std::bit_cast<int64_t>(
                                  std::isnan(far) ? 1 : roundTo(element, far))
                            : word ^ 1;
  }
  return Tensor::ofWords(element, result.shape(), std::move(words));
}

/// The specification bounds no dot product or resize of such inputs.
bool holdsNonFinite(const Tensor &tensor) {
  return isFloat(tensor.element()) &&
         std::ranges::any_of(tensor.words(), [](int64_t word) {
           return !std::isfinite(std::bit_cast<double>(word));
         });
}

TEST(Vectors, AreAcceptedAndRejectedWhenMoved) {
  int cases = 0, rejected = 0;
  int64_t elements = 0, caught = 0;
  for (const std::string &path :
       llvm::cantFail(listFolder(sourcePath("tests/data/vectors"))))
    for (const Source &source : readSources(contentsOf(path), path)) {
      SCOPED_TRACE(source.location);
      ++cases;
      ASSERT_EQ(source.error, "");
      Legality legality = checkProgram(source.program);
      ASSERT_TRUE(legality.isLegal()) << toString(legality.violations.front());
      EXPECT_EQ(legality.reason, "");
      std::vector<Tensor> inputs = given(source.inputs),
                          expected = given(source.expected);
      Evaluation reference = evaluate(source.program, inputs);
      ASSERT_FALSE(reference.stop) << reference.stop->message;
      auto judge = [&](const std::vector<Tensor> &results) {
        return judgeResults(source.program, inputs, reference, results);
      };
      Judgement judgement = judge(expected);
      EXPECT_TRUE(judgement.wrong.empty()) << toString(judgement.wrong.front());
      EXPECT_FALSE(judgement.disputed);
      elements += judgement.compared;

      std::ranges::transform(expected, expected.begin(), moved);
      judgement = judge(expected);
      for (const WrongResult &wrong : judgement.wrong)
        caught += wrong.count;
      // Some bounds exceed the result itself, but they exclude NaN.
      if (judgement.wrong.empty() && isFloat(expected[0].element())) {
        expected[0] =
            Tensor::ofFloats(expected[0].element(), expected[0].shape(), kNaN);
        judgement = judge(expected);
      }
      rejected += judgement.wrong.empty() ? 0 : 1;
      EXPECT_TRUE(!judgement.wrong.empty() ||
                  std::ranges::any_of(inputs, holdsNonFinite));
    }
  RecordProperty("rejected_cases", rejected);
  RecordProperty("caught_per_mille", 1000 * caught / elements);
  EXPECT_EQ(cases, 1297);
  EXPECT_GE(100 * caught / elements, 95);
}

Source lookAlike(const std::string &name) {
  std::string path = sourcePath("tests/data/look-alikes/" + name + ".mlir");
  return readSources(contentsOf(path), path).at(0);
}

TEST(LookAlikes, UnpredictableOnesNameTheirRule) {
  for (auto [name, rule] : {std::pair("abs_int_min", "integer.overflow"),
                            {"intdiv_zero_by_zero_fold", "divisor.non-zero"},
                            {"mul_shift_overflow", "integer.overflow"},
                            {"pow_negative_base", "pow.base"},
                            {"rescale_value_too_wide_for_shift", "scale.value"},
                            {"scatter_duplicate_index", "scatter.unique"},
                            {"shift_right_out_of_range", "shift.amount"}}) {
    Source source = lookAlike(name);
    EXPECT_TRUE(checkProgram(source.program).isLegal()) << name;
    std::optional<Stop> stop =
        evaluate(source.program, given(source.inputs)).stop;
    ASSERT_TRUE(stop) << name;
    EXPECT_EQ(stop->cause, Stop::Cause::Unpredictable) << name;
    EXPECT_EQ(stop->violation.rule, findRule(rule)) << name;
  }
}

TEST(LookAlikes, BenignOnesAllowTheNaiveAndTheActualResult) {
  struct Benign {
    const char *name;
    std::vector<double> naive, actual;
  };
  for (const auto &[name, naive, actual] : std::initializer_list<Benign>{
           {"add_zero_sign_then_reciprocal", {kInfinity, 1}, {-kInfinity, 1}},
           {"cancellation_then_compare", {1}, {0}},
           {"conv_bias_added_first", {1}, {0}},
           {"fft_twiddle_residue", {0, 0}, {0, 1.74845553e-07}},
           {"sum_cancellation", {1}, {0}},
           {"tconv_inf_global_bound",
            {kInfinity, 0, 6},
            {kInfinity, kNaN, 6}}}) {
    Source source = lookAlike(name);
    std::vector<Tensor> inputs = given(source.inputs);
    Evaluation reference = evaluate(source.program, inputs);
    ASSERT_FALSE(reference.stop) << name;
    const Allowed &result = reference.results[0];
    for (const std::vector<double> &values : {naive, actual}) {
      Tensor tensor =
          isFloat(result.element())
              ? Tensor::ofFloats(result.element(), result.shape(), values)
              : Tensor::ofInts(result.element(), result.shape(),
                               {values.begin(), values.end()});
      Judgement judgement =
          judgeResults(source.program, inputs, reference, tensor);
      EXPECT_TRUE(judgement.wrong.empty() && !judgement.disputed) << name;
    }
  }
}

} // namespace
} // namespace tosafuzz::testing
