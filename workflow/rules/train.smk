rule compile_tree:
    """Compile the trees once. The notice that this takes a while goes among Snakemake's messages."""
    output:
        f"{plan.work}/compiled.{plan.key('compile')}",
    log:
        f"{plan.logs}/compile_tree.log",
    priority: FIRST
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    params:
        step=step("compile"),
    shell:
        "{params.step} --out {output:q} 1>&2 2> {log:q}"


rule compile_rules:
    """Compile C4.5 rules once, if a method uses them. They start from a tree."""
    input:
        ancient(rules.compile_tree.output),
    output:
        f"{plan.work}/compiled-rules.{plan.key('compile')}",
    log:
        f"{plan.logs}/compile_rules.log",
    priority: FIRST
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    params:
        step=step("compile", {"rules": True}),
    shell:
        "{params.step} --out {output:q} 1>&2 2> {log:q}"


rule train:
    """One family of methods on a range of splits. Only if one is fitted to the costs does it get them."""
    input:
        ancient(rules.compile_tree.output),
        compiled_rules,
        data=rules.prepare.output,
        matrices=costs_to_train_on,
    output:
        f"{plan.work}/{PREPARED}/{{costs_key}}/{{family}}.{{train_key}}.{{folds}}.npz",
    log:
        f"{plan.logs}/train/{{dataset}}.{{family}}.{{folds}}.{{prepare_key}}.{{costs_key}}.{{train_key}}.log",
    priority: LONG
    group:
        lambda w: plan.group(w.dataset)
    threads: lambda w: plan.family(w).threads
    resources:
        mem_mb=lambda w, attempt: plan.sizes[w.dataset].megabytes(attempt, plan.family(w)),
        runtime=lambda w, attempt: plan.sizes[w.dataset].minutes(attempt, plan.family(w)),
    params:
        step=step_of_dataset("train"),
    shell:
        "{params.step} --data {input.data:q} --matrices {input.matrices:q}"
        " --threads {threads} --out {output:q} 2> {log:q}"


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
    priority: BEFORE_FIGURES
    group:
        lambda w: plan.group(w.dataset)
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    params:
        step=step_of_dataset("score"),
    shell:
        "{params.step} --data {input.data:q} --matrices {input.matrices:q}"
        " --predictions {input.predictions:q} --out {output:q} 2> {log:q}"
