# Submit a job to LSF, and print its id alone. Add your site's options, such as -q QUEUE, to bsub below.
set -eu
rule=$1 threads=$2 megabytes=$3 minutes=$4 script=$5

# LSF mails a job's output if it has no file, or if the file's folder is missing.
logs=.snakemake/lsf_logs
mkdir -p $logs

unset BSUB_QUIET  # It would hide the id.

# Snakemake does not quote the path of its Python, which may have a space.
job=$(sed 's|&& \(/[^&]*\) -m snakemake |\&\& "\1" -m snakemake |' "$script")

# Without a unit, -M is in KB or whatever the site has chosen. It only limits: rusage reserves.
# Where a site reserves memory for each core, divide the rusage figure by $threads.
# The job goes to standard input, since LSF would split a path with a space.
reply=$(
    printf '%s\n' "$job" | bsub -J "costbench.$rule" -n "$threads" -W "$minutes" -oo "$logs/%J.log" \
        -M "${megabytes}MB" -R "span[hosts=1] rusage[mem=${megabytes}MB]"
)

# A site may print more than "Job <123> is submitted to queue <normal>."
id=$(printf '%s\n' "$reply" | sed -n 's/^Job <\([0-9][0-9]*\)> is submitted.*/\1/p')
if [ -z "$id" ]; then
    printf 'Error: bsub gave no job id. It said: %s\n' "$reply" >&2
    exit 1
fi
echo "$id"
