#!/usr/bin/env bash
# Runs the named benchmarks, or all of them. docs/performance.md explains each.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
bin=build/bin

names=("$@")
((${#names[@]})) || names=(oracles opt model campaign jobs planted)

# Those that are ratios share one measurement of their baseline.
speed=()
programs=0
for name in "${names[@]}"; do
  case $name in
  oracles) programs=2000 ;;
  campaign) speed+=(--campaign "${BENCH_SECONDS:-300}") ;;
  jobs) speed+=(--scaling "${BENCH_SECONDS:-120}") ;;
  opt) speed+=(--opt) ;;
  torch-mlir) speed+=(--compiler torch-mlir) ;;
  iree) speed+=(--back-end iree) ;;
  rewrite | model | planted | suite) ;;
  *)
    echo "bench: '$name' is not one of oracles, opt, torch-mlir, iree, model, campaign, rewrite, jobs, planted and suite" >&2
    exit 2
    ;;
  esac
done

wanted() { [[ " ${names[*]} " == *" $1 "* ]]; }

if ((programs + ${#speed[@]})); then
  "$bin/bench-speed" --programs "$programs" "${speed[@]}"
fi
if wanted rewrite; then
  "$bin/bench-speed" --programs 0 --oracle rewrite --campaign "${BENCH_SECONDS:-300}"
fi
if wanted model; then
  echo
  for images in 1 10; do
    "$bin/bench-model" --images "$images"
    "$bin/bench-model" --images "$images" --float
  done
fi
if wanted planted; then
  echo
  bench/planted.sh
fi
if wanted suite; then
  echo
  bench/suite.sh
fi
