// Verdicts at the edges of the specification, as a user meets them.

#include "support/Files.h"
#include "tests/commands/Campaigns.h"
#include "tests/commands/Programs.h"
#include "tests/helpers/Command.h"
#include "tests/helpers/Paths.h"
#include "tests/helpers/Wrappers.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {
namespace {

class Judging : public ::testing::Test {
protected:
  ScratchDir dir;
  std::string out = dir.path("out");
  std::string stock = mlirBin() + "/mlir-opt";
};

TEST_F(Judging, ACastDoesNotSaturate) {
  expectRun({"eval", "-"}, 1, {"inf"}, R"(
func.func @main(%x: tensor<1xf32> {tosafuzz.input = dense<70000.0> : tensor<1xf32>}) -> (tensor<1xf8E5M2> {tosafuzz.expected = dense<57344.0> : tensor<1xf8E5M2>}) {
  %r = tosa.cast %x : (tensor<1xf32>) -> tensor<1xf8E5M2>
  return %r : tensor<1xf8E5M2>
})");
  expectRun({"eval", "-"}, 1, {"inf"}, R"(
func.func @main(%x: tensor<1xf32> {tosafuzz.input = dense<65536.0> : tensor<1xf32>}) -> (tensor<1xf16> {tosafuzz.expected = dense<65504.0> : tensor<1xf16>}) {
  %r = tosa.cast %x : (tensor<1xf32>) -> tensor<1xf16>
  return %r : tensor<1xf16>
})");
  // Rounding towards zero still brings this one into range.
  expectRun({"eval", "-"}, 0, {}, R"(
func.func @main(%x: tensor<1xf32> {tosafuzz.input = dense<65535.0> : tensor<1xf32>}) -> (tensor<1xf16> {tosafuzz.expected = dense<65504.0> : tensor<1xf16>}) {
  %r = tosa.cast %x : (tensor<1xf32>) -> tensor<1xf16>
  return %r : tensor<1xf16>
})");
}

TEST_F(Judging, TheSignOfAnInfinityIsNotInDispute) {
  expectRun({"eval", "-"}, 1, {"-inf"}, R"(
func.func @main(%x: tensor<1xf32> {tosafuzz.input = dense<0.0> : tensor<1xf32>}) -> (tensor<1xf32> {tosafuzz.expected = dense<0x7F800000> : tensor<1xf32>}) {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %n = tosa.negate %x, %z, %z : (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %r = tosa.reciprocal %n : (tensor<1xf32>) -> tensor<1xf32>
  return %r : tensor<1xf32>
})");
}

TEST_F(Judging, ABrokenRequireOverridesAnError) {
  expectRun({"check", "-", "--oracle", "verifier"}, 3, {"unpredictable"}, R"(
func.func @main(%x: tensor<1x2x1xf32>) -> tensor<1x2x1xf32> {
  %i = "tosa.const"() <{values = dense<5> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %g = tosa.gather %x, %i : (tensor<1x2x1xf32>, tensor<1x1xi32>) -> tensor<1x1x1xf32>
  %r = tosa.identity %g : (tensor<1x1x1xf32>) -> tensor<1x2x1xf32>
  return %r : tensor<1x2x1xf32>
})");
}

TEST_F(Judging, WithoutALevelNoLimitHasToBeEnforced) {
  runTool({"fuzz", "--out", out, "--runs", "300", "--seed", "1", "--oracle",
           "verifier", "--level", "none", "--from-scratch"});
  EXPECT_EQ(casesIn(out), 300);
  for (const auto &[signature, finding] : findingsIn(out))
    EXPECT_EQ(signature.find("/level."), std::string::npos) << signature;
}

TEST_F(Judging, AnExtensionNeedsItsProfile) {
  expectRun({"check", "-", "--oracle", "verifier", "--profile", "pro_int"}, 2,
            {"target.row"},
            R"(
func.func @main(%x: tensor<2xbf16>) -> tensor<2xbf16> {
  %r = tosa.abs %x : (tensor<2xbf16>) -> tensor<2xbf16>
  return %r : tensor<2xbf16>
})");
  runTool({"fuzz", "--out", out, "--runs", "150", "--seed", "1", "--oracle",
           "verifier", "--profile", "pro_int", "--from-scratch"});
  EXPECT_EQ(casesIn(out), 150);
  for (const auto &[signature, finding] : findingsIn(out))
    EXPECT_EQ(signature.find("requires"), std::string::npos) << signature;
}

TEST_F(Judging, AShapeIsNoResultOfAGraph) {
  expectRun({"eval", "-"}, 2, {"graph.tensors"}, R"(
func.func @main() -> !tosa.shape<2> {
  %r = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  return %r : !tosa.shape<2>
})");
}

TEST_F(Judging, AComplaintSaysWhatIsWrong) {
  expectRun({"check", "-"}, 2, {"does not support this combination"},
            R"(
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %r = tosa.floor %x : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
})");
}

TEST_F(Judging, AHugeTensorIsRefusedBeforeInputsAreDrawn) {
  expectRun({"eval", "-"}, 3, {"a tensor of 67108865 elements is too large"},
            R"(
func.func @main(%x: tensor<67108865xf32>) -> tensor<67108865xf32> {
  %r = tosa.abs %x : (tensor<67108865xf32>) -> tensor<67108865xf32>
  return %r : tensor<67108865xf32>
})");
}

TEST_F(Judging, NumPysWidestUnsignedTypeIsRead) {
  auto array = [&](const std::string &last) {
    std::string header =
        "{'descr': '<u8', 'fortran_order': False, 'shape': (2,), }\n";
    return dir.write("u8.npy", std::string("\x93NUMPY\x01\0", 8) +
                                   char(header.size()) + '\0' + header +
                                   std::string(8, '\0') + last);
  };
  expectRun({"eval", "-", "--input", array('\x07' + std::string(7, '\0'))}, 0,
            {"[0, 7]"}, kSoundProgram);
  expectRun({"eval", "-", "--input", array(std::string(8, '\xff'))}, 2,
            {"18446744073709551615"}, kSoundProgram);
}

} // namespace
} // namespace tosafuzz::testing
