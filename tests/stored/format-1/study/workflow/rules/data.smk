rule download:
    """Compute nodes often have no network, so this stays on the login node."""
    output:
        "data/{dataset}/{key}/{file}",
    log:
        f"{plan.logs}/download/{{dataset}}.{{key}}.{{file}}.log",
    localrule: True
    params:
        settings=lambda w: plan.encode(plan.download(w.dataset)),
    shell:
        "{STEP:q} download {params.settings:q} --out {output:q} 2> {log:q}"


rule prepare:
    input:
        lambda w: [ancient(path) for path in plan.raw(w.dataset)],  # The key holds its checksum.
    output:
        f"{plan.work}/{{dataset}}/data.{{key}}.npz",
    log:
        f"{plan.logs}/prepare/{{dataset}}.{{key}}.log",
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    params:
        settings=lambda w: plan.encode(plan.prepare(w.dataset)),
    shell:
        "{STEP:q} prepare {params.settings:q} --raw {input:q} --out {output:q} 2> {log:q} && cat {log:q} >&2"


rule sample_matrices:
    input:
        lambda w: plan.prepared(w.dataset),
    output:
        f"{plan.work}/{{dataset}}/matrices.{{key}}.npz",
    log:
        f"{plan.logs}/sample_matrices/{{dataset}}.{{key}}.log",
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    params:
        settings=lambda w: plan.encode(plan.sample(w.dataset)),
    shell:
        "{STEP:q} sample {params.settings:q} --data {input:q} --out {output:q} 2> {log:q}"


rule export_matrices:
    input:
        plan.stamp(),
        data=[plan.prepared(dataset) for dataset in DATASETS],
        matrices=[plan.matrices(dataset) for dataset in DATASETS],
    output:
        plan.matrix_tables(),
    log:
        f"{plan.logs}/export_matrices.log",
    localrule: True
    params:
        code=code_fingerprint("workflow.steps.export_matrices"),
    shell:
        "{STEP:q} export_matrices {{}} --data {input.data:q} --matrices {input.matrices:q}"
        " --folder {plan.results:q}/matrices --out {output:q} 2> {log:q}"
