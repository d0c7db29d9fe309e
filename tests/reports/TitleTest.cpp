// A title names the trigger and the effect, and stays apart from its
// neighbours.

#include "reports/render/Title.h"
#include "tests/reports/Findings.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

Finding invalidIrWith(const std::string &message) {
  Finding finding =
      claimedFinding(caseFromText(kAbsProgram, Oracle::Rewrite, {"cse"}),
                     {.kind = Kind::InvalidIR,
                      .step = Step::ofPass("cse"),
                      .op = "linalg.generic",
                      .message = "'linalg.generic' op " + message});
  finding.blame = {.step = Step::ofPass("cse")};
  finding.signature = "invalid-ir/cse/" + message;
  return finding;
}

TEST(Title, QuotesTheFirstClauseOfADiagnostic) {
  EXPECT_EQ(titleOf(invalidIrWith("wrong number of sizes, has 2, expected 0")),
            "[mlir][tosa] cse breaks i32 abs: invalid linalg.generic, wrong "
            "number of sizes");
}

TEST(Title, LeavesOutWhatDoesNotFitAndStaysDistinct) {
  std::string words(kMaxTitleLength, 'x');
  std::string first = titleOf(invalidIrWith(words + "a"));
  EXPECT_TRUE(first.starts_with(
      "[mlir][tosa] cse breaks i32 abs: invalid linalg.generic ("))
      << first;
  EXPECT_NE(first, titleOf(invalidIrWith(words + "b")));
}

TEST(Title, ShortensLongNumbersUnlessThatMakesThemEqual) {
  auto headline = [](const char *actual, const char *allowed) {
    Finding finding = invalidIrWith("");
    finding.failure = {.kind = Kind::Miscompile,
                       .wrong = {{.elements = {{0, allowed, actual}}}}};
    return headlineOf(finding);
  };
  EXPECT_TRUE(
      headline("-3.4028235e+38", "-inf").ends_with("-3.403e+38, not -inf"));
  EXPECT_TRUE(headline("1.0000001e+10", "1.0000002e+10")
                  .ends_with("1.0000001e+10, not 1.0000002e+10"));
}

} // namespace
} // namespace tosafuzz::testing
