#!/usr/bin/env bash
# How long a campaign takes, from scratch and on one job, to find each planted
# bug, and whether it blames the right pattern. Prints a Markdown table, and one
# line per campaign on standard error.
#
# usage: bench/planted.sh [BUG...]
#   SEEDS  the seeds to try (default: "1 2 3 4 5")
#   LIMIT  the CPU seconds after which a campaign has missed (default: 120)
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tool=$root/build/bin/tosafuzz-planted
stock_opt=${MLIR_BIN:-/usr/lib/llvm-22/bin}/mlir-opt
verifier_bug=clamp-unchecked-bounds
read -ra seeds <<<"${SEEDS:-1 2 3 4 5}"
limit=${LIMIT:-120}
scratch=$(mktemp -d)
out=$scratch/campaign
campaign=
trap '[[ -z $campaign ]] || { kill "$campaign"; wait; }; rm -rf "$scratch"' EXIT

# Prints the first value of the field $1 in the JSON file $2, or 0.
field() {
  sed -n "s/^ *\"$1\": \"\{0,1\}\([^\",]*\).*/\1/;T;p;q" "$2" 2>/dev/null | grep . || echo 0
}

# Prints the median of the numbers on standard input; "inf" is a miss.
median() { sort -g | awk '{ all[NR] = $1 } END { print all[int(NR / 2) + 1] }'; }

# Runs a campaign until it ends or has used the limit, and sets `status`.
run_within_limit() {
  local used
  "$@" >"$scratch/log" 2>&1 &
  campaign=$!
  while kill -0 "$campaign" 2>/dev/null; do
    sleep 0.5
    used=$(field cpu_seconds "$out/stats.json")
    ((${used%.*} < limit)) || { kill "$campaign" 2>/dev/null || true; break; }
  done
  status=0
  wait "$campaign" || status=$?
  campaign=
}

# Appends to the bug's file the CPU seconds of one campaign, and 1 if it blamed
# the bug rightly. MLIR's own crashes and refusals do not stop it.
hunt() {
  local bug=$1 seed=$2 key=pattern culprit=$1 seconds=inf blamed=0 finding status
  local command=("$tool" fuzz --out "$out" --from-scratch --stop-at-first
    --seed "$seed" --time 1d)
  if [[ $bug == "$verifier_bug" ]]; then
    key=op culprit=clamp
    command=(env PLANT_VERIFIER_BUG=1 "${command[@]}" --oracle verifier
      --baseline-opt "$stock_opt" --fail-on accepts-invalid)
  else
    # Only these give wrong types. MLIR's printer makes invalid IR of its own.
    local kinds=miscompile
    [[ $bug != pad-inferred-size && $bug != transpose-order ]] || kinds+=,invalid-ir
    command+=(--passes "planted-$bug" --fail-on "$kinds")
  fi
  rm -rf "$out"
  run_within_limit "${command[@]}"
  if ((status == 1)); then
    seconds=$(printf %.1f "$(field cpu_seconds "$out/stats.json")")
    for finding in "$out"/findings/*/finding.json; do
      [[ $(field "$key" "$finding") != "$culprit" ]] || blamed=1
      # From which sizes on it fails.
      grep -o 'It goes wrong from [^.]*' "$finding" >&2 || true
    done
  elif ((status != 0)); then
    cat "$scratch/log" >&2
    exit 3
  fi
  echo "$seconds $blamed" >>"$scratch/$bug"
  echo "$bug seed $seed: $seconds s, blamed $blamed, applied" \
    "$(field "$bug" "$out/stats.json") times in" \
    "$(field compared_cases "$out/stats.json") compared cases" >&2
}

bugs=("$@")
(($#)) || mapfile -t bugs < <("$tool" --list-planted && echo "$verifier_bug")
for seed in "${seeds[@]}"; do
  for bug in "${bugs[@]}"; do hunt "$bug" "$seed"; done
done

echo "| Bug | Median CPU s | Slowest | Found | Blamed rightly |"
echo "|-|-|-|-|-|"
for bug in "${bugs[@]}"; do
  runs=$scratch/$bug
  echo "| \`$bug\` | $(median <"$runs" | tee -a "$scratch/medians")" \
    "| $(sort -g "$runs" | tail -1 | cut -d' ' -f1)" \
    "| $(grep -cv inf "$runs")/${#seeds[@]} | $(grep -c ' 1$' "$runs")/${#seeds[@]} |"
done | sed "s/| inf/| over $limit/g"
echo
echo "Median over ${#bugs[@]} bugs: $(median <"$scratch/medians") CPU seconds."
