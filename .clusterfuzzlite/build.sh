#!/usr/bin/env bash
# Builds one fuzz target per oracle into $OUT, for ClusterFuzzLite and OSS-Fuzz.
# Run it in the root of the source tree.
set -euo pipefail
out=$(realpath "${OUT:?must name the folder for the fuzz targets}")
build=${WORK:-$(mktemp -d)}/build

# A packaged MLIR needs the compiler and the C++ library that it was built for,
# so $CXX and -stdlib=libc++ are passed over. The sanitizers' flags stay.
flags=${CXXFLAGS:-}
# shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker.
cmake --preset default -B "$build" -DBUILD_TESTING=OFF \
  -DCMAKE_CXX_FLAGS="${flags//-stdlib=libc++/}" \
  -DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags \
  -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON -DCMAKE_INSTALL_RPATH='$ORIGIN/lib'
cmake --build "$build" --target tosa-fuzzer

# The targets run on a machine that has no LLVM.
mkdir -p "$out/lib" "$out/share/tosafuzz"
libraries=$(llvm-config-22 --libdir)
runtime=("$libraries"/libmlir_{c_runner_utils,apfloat_wrappers}.so.*)
cp -L "${runtime[@]}" "$out/lib"
ldd "$build/bin/tosa-fuzzer" "${runtime[@]}" | awk '$2 == "=>" { print $3 }' |
  grep -Ev '/lib(c|m|dl|rt|pthread|resolv)\.so' | sort -u |
  xargs cp -fL -t "$out/lib"
cp -rL "$build/share/tosafuzz/regressions" "$out/share/tosafuzz"

export ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0:detect_leaks=0
for oracle in verifier shapes rewrite lowering codegen; do
  target=$out/tosa-fuzzer--$oracle
  cp "$build/bin/tosa-fuzzer" "$target"
  cp .clusterfuzzlite/tosa-fuzzer.options "$target.options"

  # The shipped seeds of this oracle, and what a few hundred cases add to them.
  seeds=$(mktemp -d)
  "$target" --fail-on=none -verbosity=0 -merge=1 "$seeds" "$build/share/tosafuzz/seeds"
  "$target" --fail-on=none -verbosity=0 -seed=1 -runs=300 "$seeds"
  (cd "$seeds" && cmake -E tar cf "${target}_seed_corpus.zip" --format=zip -- *)
  rm -r "$seeds"
done
