#!/usr/bin/env bash
#SBATCH --job-name=tosafuzz-shard
#SBATCH --requeue
#SBATCH --open-mode=append
# One task of the array: shard.sbatch TOSAFUZZ DIR [FLAG...]. A task that is
# requeued resumes its folder.
set -euo pipefail
tool=$1 out=$2
shift 2

# Slurm ends the whole job once this script ends. So a signal is passed on, and
# the script waits while the tool saves.
trap 'kill -TERM "${!:-}" 2>/dev/null || exit 143' TERM INT HUP
"$tool" fuzz --out "$out/shards/$SLURM_ARRAY_TASK_ID" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --seed "$((SLURM_ARRAY_JOB_ID << 24 | ${SLURM_RESTART_COUNT:-0} % 256 << 16 | SLURM_ARRAY_TASK_ID))" \
  "$@" &
# A signal interrupts `wait`, which can then be asked again.
while kill -0 $! 2>/dev/null; do
  wait $! || true
done

# A new finding is a result, and no failure of the job.
wait $! || (($? == 1))
