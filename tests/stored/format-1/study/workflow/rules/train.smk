rule compile_tree:
    output:
        plan.compiled(),
    log:
        f"{plan.logs}/compile_tree.log",
    priority: 2
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    shell:
        "{STEP:q} compile {{}} --out {output:q} 2> {log:q}"


rule train:
    """One family of methods on a range of folds. The matrices are a loop inside the job."""
    input:
        ancient(plan.compiled()),
        data=lambda w: plan.prepared(w.dataset),
        matrices=lambda w: plan.matrices(w.dataset),
    output:
        f"{plan.work}/{{dataset}}/predictions/{{family}}.{{key}}.{{folds}}.npz",
    log:
        f"{plan.logs}/train/{{dataset}}.{{family}}.{{key}}.{{folds}}.log",
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=lambda w, attempt: plan.train_megabytes(w.dataset, w.family, attempt),
        runtime=lambda w, attempt: plan.train_minutes(w.dataset, w.family, w.folds, attempt),
    params:
        settings=lambda w: plan.encode(plan.train(w.dataset, w.family) | {"folds": w.folds}),
    shell:
        "{STEP:q} train {params.settings:q} --data {input.data:q} --matrices {input.matrices:q}"
        " --out {output:q} 2> {log:q}"


rule score:
    input:
        data=lambda w: plan.prepared(w.dataset),
        matrices=lambda w: plan.matrices(w.dataset),
        predictions=lambda w: plan.predictions(w.dataset),
    output:
        f"{plan.work}/{{dataset}}/scores.{{key}}.zip",
    log:
        f"{plan.logs}/score/{{dataset}}.{{key}}.log",
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    params:
        settings=lambda w: plan.encode(plan.score(w.dataset)),
    shell:
        "{STEP:q} score {params.settings:q} --data {input.data:q} --matrices {input.matrices:q}"
        " --predictions {input.predictions:q} --out {output:q} 2> {log:q}"
