# Print what has become of an LSF job: running, success or failed.
set -u
id=$1

if ! command -v bjobs > /dev/null; then
    echo "Error: bjobs is not on the PATH." >&2
    exit 1
fi
reply=$(bjobs -a -noheader -o stat "$id" 2>&1)

# The state has a line of its own, which may follow others such as "LSF is down. Please wait ...".
says() { printf '%s\n' "$reply" | grep -Eqx " *($1) *"; }

# A job in the state UNKWN is on a host that is silent, and may return. To have it retried, run `bkill -r ID`.
if says 'PEND|PROV|WAIT|RUN|PSUSP|USUSP|SSUSP|UNKWN'; then
    echo running
elif says DONE; then
    echo success
elif says 'EXIT|ZOMBI'; then
    echo failed
elif says "Job <$id> is not found.*"; then
    # LSF forgets a job, by default an hour after its end. Its report in the log remains.
    if grep -qs '^Successfully completed' ".snakemake/lsf_logs/$id.log"; then
        echo success
    else
        echo failed
    fi
else
    # A busy LSF is no reason to submit the job twice, or to end the run.
    printf 'Warning: bjobs gave no state, and will be asked again. It said: %s\n' "$reply" >&2
    echo running
fi
