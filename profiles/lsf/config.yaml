# snakemake --profile profiles/lsf, from the study's folder
# It needs LSF 10.1 or later, and snakemake-executor-plugin-cluster-generic (tested with 1.0.9, on a mock).
executor: cluster-generic
cluster-generic-submit-cmd: sh profiles/lsf/submit.sh {rule} {threads} {resources.mem_mb} {resources.runtime}
cluster-generic-status-cmd: sh profiles/lsf/status.sh
cluster-generic-cancel-cmd: bkill   # one word: it is run without a shell
jobs: 100
local-cores: 2           # downloads and joining tables, on the login node
retries: 2               # each retry doubles the memory and the time
latency-wait: 60         # for a shared file system to show a job's output

# For a rule of your own that states none:
default-resources:
  mem_mb: 1000
  runtime: 60
