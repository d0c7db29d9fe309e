#!/usr/bin/env bash
#SBATCH --job-name=tosafuzz-merge
# Joins the shards into DIR/merged: merge.sbatch TOSAFUZZ DIR SHARDS. It merges
# those that there are, and then fails if any is missing.
set -euo pipefail
tool=$1 out=$2 count=$3

shards=()
for ((shard = 1; shard <= count; ++shard)); do
  if [[ -f $out/shards/$shard/stats.json ]]; then
    shards+=("$out/shards/$shard")
  else
    echo "Shard $shard left no campaign; see $out/logs." >&2
  fi
done
((${#shards[@]} == 0)) || "$tool" merge "${shards[@]}" --out "$out/merged"
((${#shards[@]} == count)) || exit 3
