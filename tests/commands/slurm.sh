#!/usr/bin/env bash
# slurm.sh DIR COMMAND...: starts a one-node Slurm in DIR that listens on
# loopback alone, runs the command against it, waits for its jobs, and stops it.
set -euo pipefail
dir=$1
shift
PATH=$PATH:/usr/sbin
export SLURM_CONF=$dir/slurm.conf

# Below the range that the kernel hands out, and not in the table of sockets.
free_port() {
  local port
  while port=$((20000 + RANDOM % 5000 * 2 + $1)); do
    grep -q ":$(printf %04X "$port") " /proc/net/tcp || break
  done
  echo "$port"
}

mkdir -p "$dir/state" "$dir/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port 0)
SlurmdPort=$(free_port 1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
CONF

daemons=()
stop() {
  local status=$?
  ((status == 0)) || tail -n 20 "$dir"/*.log >&2
  if ((status != 0)) && ((${#daemons[@]} == 2)); then
    timeout 20 scancel --partition=all || true
  fi
  kill "${daemons[@]}" 2>/dev/null || true
  wait
}
trap stop EXIT
trap 'exit 1' INT TERM
slurmctld -D >"$dir/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N localhost >"$dir/slurmd.log" 2>&1 &
daemons+=($!)

# await TEXT COMMAND...: until the command prints the text.
await() {
  local wanted=$1 output
  shift
  until output=$("$@") && [[ $output == "$wanted" ]]; do
    kill -0 "${daemons[0]}" && kill -0 "${daemons[1]}" && ((SECONDS < 480)) || return 1
    sleep 0.3
  done
}

await idle sinfo --noheader --format=%T
"$@"
await "" squeue --noheader
squeue --noheader --array --states=all --format='%j %T'
