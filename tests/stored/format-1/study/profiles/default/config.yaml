# Snakemake loads this for every run, and it overrides --profile, so it stays small.
scheduler: greedy        # the default solver takes longer than many of the jobs
keep-going: true         # one failing method stops no other
rerun-incomplete: true
show-failed-logs: true
