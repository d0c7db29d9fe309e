// kind: benign
// pipeline: builtin.module(func.func(tosa-optional-decompositions))
// expected: anything where the reference is not NaN
// naive: 1x1x3x1xf32 [inf, 0, 6]
// actual: 1x1x3x1xf32 [inf, nan, 6]
// versions: 21.1.8 22.1.8
// ops: transpose_conv2d
// why: Without local_bound one infinite input lifts the bound everywhere.
func.func @main() -> (tensor<1x1x3x1xf32>) {
  %x = "tosa.const"() <{values = dense<[[[[0x7F800000], [2.0]]]]> : tensor<1x1x2x1xf32>}> : () -> tensor<1x1x2x1xf32>
  %w = "tosa.const"() <{values = dense<3.0> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %r = tosa.transpose_conv2d %x, %w, %z, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>} : (tensor<1x1x2x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x3x1xf32>
  return %r : tensor<1x1x3x1xf32>
}
