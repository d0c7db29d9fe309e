# shellcheck shell=sh disable=SC2154,SC2317,SC2329
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 125
tmp=$(mktemp -d) || exit 125
trap 'rm -rf "$tmp"' EXIT
trap 'exit 125' HUP INT TERM

there() { printf 'The bug is there: %s\n' "$1"; exit 1; }
gone() { printf 'The bug is gone: %s\n' "$1"; exit 0; }
unsure() { printf 'Cannot tell: %s\n' "$1"; exit 125; }

# try INPUT OUTPUT COMMAND...: sets $ended to ok, error, crash or hang.
try() {
  from=$1 to=$2
  shift 2
  [ -r "$from" ] || unsure "$from is missing."
  # shellcheck disable=SC3045
  (ulimit -c 0; ulimit -t "$seconds"; "$@"; exit) <"$from" >"$to" 2>"$tmp/log"
  case $? in
  0) ended=ok ;;
  126 | 127) unsure "$1 does not start. Set MLIR_BIN to the folder of mlir-opt and mlir-runner." ;;
  137 | 152) ended=hang ;;
  129 | 1[3-9]?) ended=crash ;;
  *) ended=error ;;
  esac
  [ $ended != ok ] || return 0
  head -n 24 "$tmp/log" | cut -c -400 >&2
  if grep -Eq 'out of memory|bad_alloc' "$tmp/log"; then
    ended=hang
  elif grep -Eq 'Stack dump|LLVM ERROR|Sanitizer' "$tmp/log"; then
    ended=crash
  fi
  return 1
}

# compile INPUT OUTPUT [FLAG...]: runs the compiler under test.
compile() {
  from=$1 to=$2
  shift 2
  try "$from" "$to" "$opt" --mlir-print-op-generic "$@"
}
passes() { compile "$program" "$tmp/out" "--pass-pipeline=$pipeline"; }
readable() { compile "$program" "$tmp/in" || unsure "$opt cannot read $program."; }
# Whether the last error is a verifier's, and no matter of another version's syntax.
refused() { ! grep -Eq 'error: (expected|unknown|invalid properties)|unregistered|requires attribute' "$tmp/log"; }
# Whether the passes gave what they gave when the bug was found.
as_recorded() { compile "$here/wrong.mlir" "$tmp/wrong" && cmp -s "$tmp/wrong" "$tmp/out"; }

echo 'module {}' >"$tmp/empty"
if ! compile "$tmp/empty" "$tmp/out" "--pass-pipeline=$pipeline" || ! grep -q module "$tmp/out"; then
  unsure "$opt does not run the pipeline. Set MLIR_OPT to a program that has its passes."
fi
