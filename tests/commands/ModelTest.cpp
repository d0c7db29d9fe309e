// The recipes of docs/models.md, as a user runs them.

#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

using ::testing::IsSubstring;

const std::string kModel = R"(
func.func private @magnitude(%x: tensor<?xi32>) -> tensor<?xi32> {
  %r = tosa.abs %x : (tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
func.func @forward(%x: tensor<?xi32> {tosafuzz.input = dense<[-3, 4]> : tensor<2xi32>})
    -> (tensor<?xi32> {tosafuzz.expected = dense<[3, 4]> : tensor<2xi32>}) {
  %r = call @magnitude(%x) : (tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
)";

TEST(Model, IsReadFromAnyPathOrStandardInputAsTextOrBytecode) {
  ScratchDir scratch;
  std::string bytecode =
      runCommand({mlirBin() + "/mlir-opt", "--emit-bytecode"}, kModel).out;
  for (const std::string &bytes : {"\xEF\xBB\xBF" + kModel, bytecode})
    for (const std::string &path :
         {scratch.write("mon modèle.mlir", bytes), std::string("-")}) {
      CommandResult result = runTool({"eval", path, "--json"}, bytes);
      EXPECT_EQ(result.status, 0) << result.err;
      EXPECT_PRED_FORMAT2(IsSubstring, R"("allowed":["3","4"])", result.out);
    }
}

TEST(Model, EntryChoosesAPrivateFunction) {
  CommandResult result = runTool(
      {"check", "-", "--entry", "magnitude", "--oracle", "rewrite", "--json"},
      kModel);
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_PRED_FORMAT2(IsSubstring, R"("function":"magnitude")", result.out);
}

TEST(Model, TheTosaAroundAForeignOperationIsChecked) {
  CommandResult result =
      runTool({"check", "-", "--oracle", "rewrite", "--json"}, R"(
    func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
      %a = "tfl.thing"(%x) : (tensor<2xi8>) -> tensor<2xi8>
      %r = tosa.bitwise_not %a {mine} : (tensor<2xi8>) -> tensor<2xi8>
      return %r : tensor<2xi8>
    })");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_PRED_FORMAT2(IsSubstring, R"("checked_share":0.5)", result.out);
  EXPECT_PRED_FORMAT2(IsSubstring, "does not define the attribute 'mine'",
                      result.out);
}

TEST(Model, GivenResultsAreNotJudgedAgainstRandomWeights) {
  CommandResult result = runTool({"eval", "-", "--json"}, R"(
    func.func @main() -> (tensor<4xi8> {tosafuzz.expected = dense<1> : tensor<4xi8>}) {
      %w = "tosa.const"() <{values = dense_resource<__elided__> : tensor<4xi8>}> : () -> tensor<4xi8>
      return %w : tensor<4xi8>
    })");
  EXPECT_EQ(result.status, 3);
  EXPECT_PRED_FORMAT2(IsSubstring, "weights are elided", result.out);
}

} // namespace
} // namespace tosafuzz::testing
