#!/bin/sh
# MLIR 22's mlir-opt, named by $1, made to differ as LLVM's main branch does:
#   - properties are clauses of the custom form, and a dictionary of them is
#     refused (llvm/llvm-project#217291, #220583);
#   - tosa.cast has the property input_unsigned (llvm/llvm-project#215838).
opt=$1
shift
case $1 in
--version) exec echo "LLVM version 24.0.0git" ;;
--help) exec "$opt" --help ;;
esac

input=$(cat)
if printf '%s\n' "$input" | grep -Eq '= tosa\.[a-z_0-9]+ [^:]*\{[a-z_]+ = '; then
  echo "<stdin>:1:1: error: expected a property clause" >&2
  exit 1
fi
printf '%s\n' "$input" |
  sed -E -e 's/tosa\.const values\((.*)\) : \(\)/"tosa.const"() <{values = \1}> : ()/' \
    -e 's/ min_val\(([^)]*)\) max_val\(([^)]*)\)/ {min_val = \1, max_val = \2}/' \
    -e 's/ axis\(([0-9]+)\)/ {axis = \1 : i32}/' \
    -e '/tosa\.cast/s/ input_unsigned\(true\)/ {input_unsigned = true}/' \
    -e '/tosa\.cast/s/ input_unsigned\(false\)//' |
  "$opt" "$@" |
  sed -E -e 's/("tosa\.cast"\([^)]*\)) :/\1 <{input_unsigned = false}> :/' \
    -e '/"tosa\.cast"/s/\{input_unsigned = true\}/<&>/'
