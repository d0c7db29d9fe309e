"builtin.module"() ({
  "func.func"() <{function_type = () -> tensor<5xi32>, sym_name = "main"}> ({
    %0 = "tosa.const"() <{values = dense<[10, 167, 194, -184, 190]> : tensor<5xi32>}> : () -> tensor<5xi32>
    %1 = "tosa.abs"(%0) : (tensor<5xi32>) -> tensor<5xi32>
    "func.return"(%1) : (tensor<5xi32>) -> ()
  }) : () -> ()
}) : () -> ()
