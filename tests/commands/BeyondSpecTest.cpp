// Programs that MLIR takes and the specification does not: all of each one has
// to reach the compiler. The findings are bugs of MLIR 22.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/commands/Programs.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"
#include "tests/helpers/Wrappers.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

void expectFinding(const char *program, const std::string &signature) {
  expectRun({"check", "-"}, 1, {signature}, program);
}

TEST(BeyondSpec, StrictValidationMustRefuseAnInferredSize) {
  expectFinding(R"(
func.func @main(%x: tensor<4xi32>) -> tensor<2x2xi32> {
  %s = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %x, %s : (tensor<4xi32>, !tosa.shape<2>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
})",
                "accepts-invalid/reshape/inferred-size");
}

TEST(BeyondSpec, AnEncodingReachesThePasses) {
  expectFinding(R"(
func.func @main(%x: tensor<3xf32, "e">) -> tensor<3xf32, "e"> {
  %r = tosa.reverse %x {axis = 0 : i32} : (tensor<3xf32, "e">) -> tensor<3xf32, "e">
  return %r : tensor<3xf32, "e">
})",
                "ReverseConverter/reverse/encoded");
}

TEST(BeyondSpec, AnUnusedVariableReachesValidation) {
  expectFinding(R"(
tosa.variable @v : tensor<3xf64>
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %r = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
})",
                "a-refusal-names-a-type-that-is-not-there");
}

TEST(BeyondSpec, AWiderResultHasItsNaturalMeaning) {
  expectFinding(R"(
func.func @main(%x: tensor<2xi32>) -> tensor<2xi64> {
  %m = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %i = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %o = "tosa.const"() <{values = dense<0> : tensor<1xi64>}> : () -> tensor<1xi64>
  %r = tosa.rescale %x, %m, %s, %i, %o {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi64>) -> tensor<2xi64>
  return %r : tensor<2xi64>
})",
                "invalid-ir/RescaleConverter");
}

TEST(BeyondSpec, AnOperatorWithoutAMeaningCostsOnlyItself) {
  expectRun({"check", "-", "--oracle", "rewrite,lowering,codegen"}, 0,
            {"checked 50%", "tosa.add"}, R"(
func.func @main(%x: tensor<2xi1>) -> tensor<2xi1> {
  %a = tosa.add %x, %x : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  %r = tosa.logical_not %a : (tensor<2xi1>) -> tensor<2xi1>
  return %r : tensor<2xi1>
})");
}

TEST(BeyondSpec, PassesMustSurviveAnIllegalProgramThatVerifies) {
  expectFinding(R"(
func.func @main(%x: tensor<2xf32>) -> tensor<3xf32> {
  %r = tosa.reverse %x {axis = 0 : i32} : (tensor<2xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
})",
                "/illegal");
}

TEST(BeyondSpec, WhatCannotBeEvaluatedIsStillRunForCrashes) {
  ScratchDir dir;
  std::string allergic = writeWrapper(dir, "allergic", R"sh(ir=$(cat)
case $*$ir in *cse*math.sqrt*) kill -SEGV $$ ;; esac
printf '%s\n' "$ir" | exec "$opt" "$@")sh");
  expectRun({"reduce", "-", "--passes", "cse", "--opt", allergic, "--out",
             dir.path("out")},
            1, {"crash/cse"},
            R"(
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %a = math.sqrt %x : tensor<2xf32>
  %r = tosa.abs %a : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
})");
  std::string finding =
      llvm::cantFail(listFolder(dir.path("out/findings"))).at(0);
  expectRun({"repro", finding}, 1, {"math.sqrt"});
  EXPECT_EQ(runCommand({finding + "/repro.sh"}).status, 1);
}

} // namespace
} // namespace tosafuzz::testing
