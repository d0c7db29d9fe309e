#!/usr/bin/env bash
#SBATCH --job-name=tosafuzz-shard
#SBATCH --requeue
#SBATCH --open-mode=append
# One task of the array: shard.sbatch TOSAFUZZ DIR [FLAG...]. A task that is
# requeued resumes its folder.
set -euo pipefail
tool=$1 out=$2
shift 2

# A new finding is a result, and no failure of the job.
"$tool" fuzz --out "$out/shards/$SLURM_ARRAY_TASK_ID" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --seed "$((SLURM_ARRAY_JOB_ID << 24 | ${SLURM_RESTART_COUNT:-0} % 256 << 16 | SLURM_ARRAY_TASK_ID))" \
  "$@" || (($? == 1))
