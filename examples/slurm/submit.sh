#!/usr/bin/env bash
# Submits a campaign as a Slurm job array of shards, and a merge that waits for
# them. Prints the merge's job id. docs/clusters.md has the details.
set -euo pipefail

die() {
  echo "submit.sh: $1" >&2
  exit 2
}

[[ $# -ge 2 && $2 =~ ^[1-9][0-9]*$ ]] ||
  die "usage: submit.sh DIR SHARDS [FLAG OF tosafuzz fuzz...]"
here=$(dirname -- "$(realpath -- "${BASH_SOURCE[0]}")")
out=$(realpath -m -- "$1")
shards=$2
shift 2
for flag in "$@"; do
  case ${flag%%=*} in
  --seed | --out | --jobs) die "${flag%%=*} is set for each shard; leave it out" ;;
  esac
done
tool=$(command -v -- "${TOSAFUZZ:-tosafuzz}") ||
  die "tosafuzz is not on PATH; set TOSAFUZZ to its path"
tool=$(realpath -- "$tool")

mkdir -p -- "$out/logs"
logs=${out//%/%%}/logs
array=$(sbatch --parsable --array="1-$shards" --cpus-per-task="${CPUS_PER_SHARD:-1}" \
  --output="$logs/shard-%A-%a.log" "$here/shard.sbatch" "$tool" "$out" "$@")
# After any outcome, so that a failed node costs only its own shard.
merge=$(sbatch --parsable --dependency="afterany:${array%%;*}" \
  --output="$logs/merge-%j.log" "$here/merge.sbatch" "$tool" "$out" "$shards")
echo "${merge%%;*}"
