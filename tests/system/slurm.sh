#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs a small study through profiles/slurm, checks its tables against
# a local run's byte for byte, and stops Slurm. Run it as root, with `make test-slurm`.
set -euo pipefail
root=$PWD
PATH="$root/.venv/bin:$PATH:/usr/sbin"
conf=/etc/slurm/slurm.conf  # The executor plugin strips SLURM_CONF, so only the default place works.

fail() { echo "$*" >&2; exit 1; }
[ "$(id -u)" = 0 ] || fail "This needs root."
command -v munged slurmctld slurmd sbatch | wc -l | grep -qx 4 ||
    fail "Install Slurm first: apt-get install slurmctld slurmd slurm-client munge"
[ ! -e $conf ] || fail "$conf exists. This machine has a Slurm of its own, which is left alone."

dir=$(mktemp -d)
chmod 755 "$dir"
daemons=()
stop() {
    scancel --user root 2> /dev/null || true
    for pid in "${daemons[@]}"; do kill "$pid" 2> /dev/null && wait "$pid" || true; done
    rm -rf $conf "$dir"  # With a dead controller configured, every start of Snakemake stalls.
}
trap stop EXIT
start() { "$@" >> "$dir/daemons.log" 2>&1 & daemons=($! "${daemons[@]}"); }
await() { for _ in $(seq 60); do "$@" && return; sleep 0.5; done; cat "$dir"/*.log; fail "Gave up on: $*"; }
idle() { sinfo --noheader --format %t 2> /dev/null | grep -qx idle; }

host=$(hostname -s)
mkdir -p "$dir/state" "$dir/spool" "$(dirname $conf)"
cat > $conf <<CONF
ClusterName=costbench
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$dir/munge.sock
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
AccountingStorageType=accounting_storage/none
JobCompType=jobcomp/filetxt
JobCompLoc=$dir/completed.txt
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=500
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MinJobAge=3600
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 State=UNKNOWN
PartitionName=debug Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF
(umask 077 && head -c 128 /dev/urandom > "$dir/munge.key")
start munged --foreground --force --key-file "$dir/munge.key" --socket "$dir/munge.sock" \
    --pid-file "$dir/munge.pid" --seed-file "$dir/munge.seed"
await test -S "$dir/munge.sock"
start slurmctld -D
start slurmd -D
await idle

for place in local cluster; do
    costbench init "$dir/$place" > /dev/null
    cp examples/loans.csv tests/system/slurm.yaml tests/system/fails_once.py "$dir/$place"
done
(cd "$dir/local" && touch has-failed && snakemake --cores 2 --quiet all --configfile slurm.yaml)
(cd "$dir/cluster" && snakemake --profile profiles/slurm --configfile slurm.yaml --slurm-status-command squeue \
    --slurm-init-seconds-before-status-checks 1 --seconds-between-status-checks 1)

# Only the files with training times may differ, and costbench diff compares the rest of those.
diff --recursive --exclude work --exclude logs --exclude folds.csv --exclude standings.csv \
    --exclude "leaderboard.*" "$dir/local/results" "$dir/cluster/results"
costbench diff "$dir/local/results" "$dir/cluster/results" --tolerance 0
jobs=$(squeue --noheader --states all --sort i --format "%i %T %m %l %k")
echo "$jobs"
count() { grep -c -- "$1" <<< "$jobs" || true; }
[ "$(count rule_download)" = 0 ] || fail "A download left the login node."
[ "$(count "COMPLETED.*rule_train.*loans")" = 6 ] || fail "Expected a job for each fold and family of the large set."
[ "$(count "rule_train.*iris")" = 0 ] || fail "The small set's jobs were not grouped."
failed=$(awk '$2 == "FAILED" { print $5; exit }' <<< "$jobs")
[ "$(awk -v job="$failed" '$5 == job { print $3, $4 }' <<< "$jobs" | sort -u | wc -l)" = 2 ] ||
    fail "The retry did not ask for more."
echo "Passed: the cluster's tables equal the local run's, but for the training times."
