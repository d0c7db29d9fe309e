#!/usr/bin/env bash
# A command for `tosafuzz --run`, built on mlir-opt and mlir-runner. $MLIR_BIN
# names their folder.
#
# Its one argument is a folder that holds program.mlir and input-N.npy. It adds
# result-N.npy, or exits with status 77 for a program that it does not support.
set -euo pipefail
bin=${MLIR_BIN:-/usr/lib/llvm-22/bin}
runtime=("$bin"/../lib/libmlir_c_runner_utils.so*)
cd "$1"

decline() {
  echo "$1 is not supported" >&2
  exit 77
}

declare -A dtypes=([i1]='|b1' [i8]='|i1' [i16]='<i2' [i32]='<i4' [i64]='<i8'
  [f16]='<f2' [f32]='<f4' [f64]='<f8')

# For a tensor type, sets dtype, shape, bytes and memref.
describe() {
  [[ $1 =~ ^tensor\<(([0-9]+x)*)([a-z0-9]+)\>$ ]] || decline "$1"
  local sizes=${BASH_REMATCH[1]}
  dtype=${dtypes[${BASH_REMATCH[3]}]:-}
  [[ $dtype ]] || decline "$1"
  shape=${sizes//x/,}
  bytes=$((${sizes//x/*}${dtype:2}))
  memref=${1/tensor/memref}
}

# Prints IR that passes the buffer $2 to read() or write(), on descriptor $3.
transfer() {
  echo "$2_at = memref.extract_aligned_pointer_as_index $2 : $memref -> index
    $2_file = arith.constant $3 : i32
    $2_size = arith.constant $bytes : index
    func.call @$1($2_file, $2_at, $2_size) : (i32, index, index) -> index"
}

# Prints a function that feeds @main from standard input, and sends its results
# to standard output.
driver() {
  local i operands=
  echo "func.func private @read(i32, index, index) -> index
    func.func private @write(i32, index, index) -> index
    func.func @driver() {"
  for i in "${!inputs[@]}"; do
    describe "${inputs[i]}"
    tail -c "$bytes" "input-$i.npy" >>inputs.raw
    echo "%in$i = memref.alloc() : $memref"
    transfer read "%in$i" 0
    echo "%x$i = bufferization.to_tensor %in$i restrict : $memref to ${inputs[i]}"
    operands+=${operands:+,}%x$i
  done
  echo "%y:${#results[@]} = func.call @main($operands) : $signature"
  for i in "${!results[@]}"; do
    describe "${results[i]}"
    echo "%out$i = memref.alloc() : $memref
      bufferization.materialize_in_destination %y#$i in restrict writable %out$i
        : (${results[i]}, $memref) -> ()"
    transfer write "%out$i" 1
  done
  echo "return }"
}

if grep -q f8E program.mlir; then decline fp8; fi
signature=$(sed -n 's/.*function_type = \(.*\), sym_name = "main".*/\1/p' program.mlir)
types=${signature//[(),]/}
read -ra inputs <<<"${types% -> *}"
read -ra results <<<"${types#* -> }"
: >inputs.raw
driver >driver.mlir

sed '/^"builtin.module"/r driver.mlir' program.mlir |
  "$bin/mlir-opt" -o lowered.mlir --pass-pipeline='builtin.module(
    tosa-to-mlprogram,
    func.func(tosa-to-scf, tosa-optional-decompositions, tosa-to-linalg-named,
      tosa-to-linalg, tosa-to-tensor, tosa-to-arith{include-apply-rescale}),
    canonicalize,
    one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map},
    convert-linalg-to-loops, expand-strided-metadata, lower-affine,
    convert-scf-to-cf, convert-math-to-llvm, convert-math-to-libm,
    convert-arith-to-llvm, convert-index-to-llvm, finalize-memref-to-llvm,
    convert-func-to-llvm, convert-cf-to-llvm, convert-ub-to-llvm,
    reconcile-unrealized-casts)'
"$bin/mlir-runner" lowered.mlir -e driver --entry-point-result=void \
  --shared-libs="${runtime[0]}" <inputs.raw >results.raw

for i in "${!results[@]}"; do
  describe "${results[i]}"
  {
    # The magic string, version 1.0, and a header of 0x76 bytes.
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' \
      "{'descr': '$dtype', 'fortran_order': False, 'shape': ($shape)}"
    head -c "$bytes"
  } >"result-$i.npy"
done <results.raw
