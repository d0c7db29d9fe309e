# shellcheck shell=sh disable=SC2034,SC2154,SC2317,SC2329
# execute INPUT: lowers it, adds driver.mlir and runs that. Sets $ran to right,
# wrong or no.
execute() {
  ran=no libraries=
  for library in $runtime; do
    for file in "$bin"/../lib*/"libmlir_$library".*; do
      [ -e "$file" ] && libraries=$libraries${libraries:+,}$file && break
    done
  done
  [ -r "$here/driver.mlir" ] || unsure "$here/driver.mlir is missing."
  sed -E "$storage_types" "$1" >"$tmp/tosa"
  try "$tmp/tosa" "$tmp/linalg" "$bin/mlir-opt" "--pass-pipeline=$lowering" --mlir-print-op-generic || return
  sed -E "$signless" "$tmp/linalg" >"$tmp/plain"
  try "$tmp/plain" "$tmp/llvm" "$bin/mlir-opt" "--pass-pipeline=$codegen" || return
  cp "$here/driver.mlir" "$tmp/driver"
  (cd "$tmp" && sed '/^module.*{$/r driver' llvm >whole)
  # A buffer that is never written must not happen to hold the right values.
  try "$tmp/whole" "$tmp/checks" env MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 \
    "$bin/mlir-runner" "-O$level" -e check -entry-point-result=void "-shared-libs=$libraries"
  cat "$tmp/checks"
  if [ "$ended" = crash ] || [ "$ended" = hang ] || grep -q '^WRONG' "$tmp/checks"; then
    ran=wrong
  elif grep -q '^checked' "$tmp/checks"; then
    ran=right
  fi
}
