// kind: benign
// pipeline: builtin.module(func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale=true},cse))
// expected: 0 within the dot-product bound
// naive: 1x1x2xf32 [0, 0]
// actual: 1x1x2xf32 [0, 1.74845553e-07]
// versions: 21.1.8 22.1.8
// ops: fft2d
// why: FFT2D has no exact-zero rule.
func.func @main(%x: tensor<1x1x2xf32> {tosafuzz.input = dense<[[[1.0, 2.0]]]> : tensor<1x1x2xf32>}) -> (tensor<1x1x2xf32>) {
  %y = "tosa.const"() <{values = dense<0.0> : tensor<1x1x2xf32>}> : () -> tensor<1x1x2xf32>
  %a, %b = tosa.fft2d %x, %y {inverse = false} : (tensor<1x1x2xf32>, tensor<1x1x2xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xf32>)
  return %b : tensor<1x1x2xf32>
}
