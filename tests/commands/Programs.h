// Small programs that several tests of commands give to the tool.

#pragma once

namespace tosafuzz::testing {

/// MLIR 22 gets it right.
inline constexpr const char *kSoundProgram = R"(
func.func @main(%x: tensor<2xi32> {tosafuzz.input = dense<[1, -2]> : tensor<2xi32>}) -> tensor<2xi32> {
  %r = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
})";

/// MLIR 22 folds it to 0 instead of 1024.
inline constexpr const char *kMisfoldedProgram = R"(
func.func @main() -> tensor<1xi32> {
  %a = "tosa.const"() <{values = dense<32> : tensor<1xi8>}> : () -> tensor<1xi8>
  %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.mul %a, %a, %s : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi32>
  return %r : tensor<1xi32>
})";

} // namespace tosafuzz::testing
