// MLIR 22's tosa-to-scf extracts the condition as if it had rank 0.
func.func @main(%c: tensor<1xi1>, %x: tensor<i8>) -> tensor<i8> {
  %y = "tosa.cond_if"(%c) ({
    tosa.yield %x : tensor<i8>
  }, {
    tosa.yield %x : tensor<i8>
  }) : (tensor<1xi1>) -> tensor<i8>
  return %y : tensor<i8>
}
