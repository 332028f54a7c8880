rule record_run:
    output:
        f"{plan.work}/run.{plan.run_key}.json",
    log:
        f"{plan.logs}/record_run.log",
    localrule: True
    params:
        settings=lambda _: plan.encode(plan.record()),
    shell:
        "{STEP:q} record {params.settings:q} --out {output:q} 2> {log:q}"


rule bag_synthetic_domains:
    input:
        ancient(rules.compile_tree.output),
    output:
        f"{plan.work}/synthetic.{plan.key('synthetic')}.zip",
    log:
        f"{plan.logs}/bag_synthetic_domains.log",
    priority: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(30),
    params:
        settings=lambda _: plan.encode(plan.synthetic()),
    shell:
        "{STEP:q} synthetic {params.settings:q} --out {output:q} 2> {log:q}"


rule simulate:
    output:
        f"{plan.work}/simulate.{plan.key('simulate')}.zip",
    log:
        f"{plan.logs}/simulate.log",
    priority: 1
    resources:
        mem_mb=doubling(500),
        runtime=doubling(30),
    params:
        settings=lambda _: plan.encode(plan.simulate()),
    shell:
        "{STEP:q} simulate {params.settings:q} --out {output:q} 2> {log:q}"


rule measure_coverage:
    """Cross-validate on many samples of one size from a data set."""
    input:
        ancient(rules.compile_tree.output),
        data=rules.prepare.output,
    output:
        f"{plan.work}/{PREPARED}/coverage.{{coverage_key}}.{{size}}.zip",
    log:
        f"{plan.logs}/measure_coverage/{{dataset}}.{{size}}.{{prepare_key}}.{{coverage_key}}.log",
    resources:
        mem_mb=megabytes,
        runtime=doubling(60),
    params:
        settings=settings("measure_coverage"),
    shell:
        "{STEP:q} measure_coverage {params.settings:q} --data {input.data:q} --out {output:q} 2> {log:q}"


rule aggregate:
    """A table that none of the asked questions needs gets its header alone."""
    input:
        stamp=rules.record_run.output,
        scores=[
            *for_each_dataset(rules.score.output),
            *(rules.bag_synthetic_domains.output if "votes" in ASKED else []),
            *(rules.simulate.output if "matrices" in ASKED or "methods" in ASKED else []),
            *(coverage_files() if "intervals" in ASKED else []),
        ],
    output:
        tables(COLUMNS),
        record=f"{plan.results}/run.json",
    log:
        f"{plan.logs}/aggregate.log",
    localrule: True
    params:
        settings=lambda _: plan.encode(plan.aggregate()),
        code=code_fingerprint("workflow.steps.aggregate"),
    shell:
        "{STEP:q} aggregate {params.settings:q} --stamp {input.stamp:q} --scores {input.scores:q}"
        " --folder {plan.results:q} 2> {log:q}"


rule export_matrices:
    input:
        rules.record_run.output,
        data=for_each_dataset(rules.prepare.output),
        matrices=for_each_dataset(rules.sample_matrices.output),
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
