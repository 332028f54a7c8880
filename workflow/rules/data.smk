rule download:
    """Compute nodes often have no network, so this stays on the login node."""
    output:
        "data/{dataset}/{checksum}/{file}",
    log:
        f"{plan.logs}/download/{{dataset}}.{{checksum}}.{{file}}.log",
    localrule: True
    params:
        settings=settings("download"),
    shell:
        "{STEP:q} download {params.settings:q} --out {output:q} 2> {log:q}"


rule prepare:
    """Read a data set, and split it."""
    input:
        raw_file,
    output:
        f"{plan.work}/{PREPARED}/data.npz",
    log:
        f"{plan.logs}/prepare/{{dataset}}.{{prepare_key}}.log",
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    params:
        settings=settings("prepare"),
    shell:
        "{STEP:q} prepare {params.settings:q} --raw {input:q} --out {output:q} 2> {log:q} && cat {log:q} >&2"


rule sample_matrices:
    """Draw a data set's random matrices, and compute its stated costs for each row."""
    input:
        rules.prepare.output,
    output:
        f"{plan.work}/{SAMPLED}/costs.npz",
    log:
        f"{plan.logs}/sample_matrices/{{dataset}}.{{prepare_key}}.{{sample_key}}.log",
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    params:
        settings=settings("sample"),
    shell:
        "{STEP:q} sample {params.settings:q} --data {input:q} --out {output:q} 2> {log:q}"
