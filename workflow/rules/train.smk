rule compile_tree:
    output:
        f"{plan.work}/compiled.{plan.key('compile')}",
    log:
        f"{plan.logs}/compile_tree.log",
    priority: 2
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    shell:
        "{STEP:q} compile {{}} --out {output:q} 2> {log:q}"


rule train:
    """One family of methods on a range of splits. The scenarios are a loop inside the job."""
    input:
        ancient(rules.compile_tree.output),
        data=rules.prepare.output,
        matrices=rules.sample_matrices.output,
    output:
        f"{plan.work}/{SAMPLED}/{{family}}.{{train_key}}.{{folds}}.npz",
    log:
        f"{plan.logs}/train/{{dataset}}.{{family}}.{{folds}}.{{prepare_key}}.{{sample_key}}.{{train_key}}.log",
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=lambda w, attempt: plan.train_megabytes(w.dataset, w.family, attempt),
        runtime=lambda w, attempt: plan.train_minutes(w.dataset, w.family, w.folds, attempt),
    params:
        settings=settings("train"),
    shell:
        "{STEP:q} train {params.settings:q} --data {input.data:q} --matrices {input.matrices:q}"
        " --out {output:q} 2> {log:q}"


rule score:
    """A data set's part of every result table."""
    input:
        data=rules.prepare.output,
        matrices=rules.sample_matrices.output,
        predictions=training_files,
    output:
        f"{plan.work}/{SAMPLED}/scores.{{score_key}}.zip",
    log:
        f"{plan.logs}/score/{{dataset}}.{{prepare_key}}.{{sample_key}}.{{score_key}}.log",
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    params:
        settings=settings("score"),
    shell:
        "{STEP:q} score {params.settings:q} --data {input.data:q} --matrices {input.matrices:q}"
        " --predictions {input.predictions:q} --out {output:q} 2> {log:q}"
