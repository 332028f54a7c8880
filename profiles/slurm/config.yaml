# snakemake --profile profiles/slurm
# If every start of Snakemake stalls for 10 s, a slurm.conf names a controller that is down.
executor: slurm
jobs: 100
local-cores: 2           # downloads and joining tables, on the login node
retries: 2               # each retry doubles the memory and the time
latency-wait: 60         # for a shared file system to show a job's output

# Many clusters need these:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

# Without Slurm's accounting database (when sacct fails), the run hangs unless you add:
# slurm-status-command: squeue
