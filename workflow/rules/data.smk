# When a job reruns only because its rule was edited, Snakemake skips every job that takes its file as
# ancient(), and all after those. So a change to the shell line of this rule, or of compile_tree, needs a new
# output path too.
rule download:
    """Fetch a data file. Compute nodes often have no network, so this stays on the login node."""
    output:
        "data/{dataset}.{checksum}/{file}",
    log:
        f"{plan.logs}/download/{{dataset}}.{{checksum}}.{{file}}.log",
    priority: FIRST
    localrule: True
    params:
        step=step_of_dataset("download"),
    shell:
        "{params.step} --out {output:q} 2> {log:q}"


rule prepare:
    """Read a data set, and split it. Its warnings go to the log, and among Snakemake's messages too."""
    input:
        raw_files,
    output:
        f"{plan.work}/{PREPARED}/data.npz",
    log:
        f"{plan.logs}/prepare/{{dataset}}.{{prepare_key}}.log",
    priority: BEFORE_TRAINING
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    params:
        step=step_of_dataset("prepare"),
    shell:
        "{params.step} --raw {input:q} --out {output:q} 1>&2 2> {log:q}"


rule sample_matrices:
    """Draw a data set's random matrices, and compute its stated costs for each row."""
    input:
        data=rules.prepare.output,
        raw=raw_files,
    output:
        f"{plan.work}/{SAMPLED}/costs.npz",
    log:
        f"{plan.logs}/sample_matrices/{{dataset}}.{{prepare_key}}.{{sample_key}}.log",
    priority: LONG
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    params:
        step=step_of_dataset("sample"),
    shell:
        "{params.step} --data {input.data:q} --raw {input.raw:q} --out {output:q} 2> {log:q}"
