rule record_run:
    output:
        plan.stamp(),
    log:
        f"{plan.logs}/record_run.log",
    localrule: True
    params:
        settings=lambda _: plan.encode(plan.record()),
    shell:
        "{STEP:q} record {params.settings:q} --out {output:q} 2> {log:q}"


rule aggregate:
    input:
        stamp=plan.stamp(),
        scores=[plan.scores(dataset) for dataset in DATASETS]
        + [plan.standalone("synthetic"), plan.standalone("simulate")],
    output:
        tables(COLUMNS),
        f"{plan.results}/run.json",
    log:
        f"{plan.logs}/aggregate.log",
    localrule: True
    params:
        settings=lambda _: plan.encode(plan.aggregate()),
        code=code_fingerprint("workflow.steps.aggregate"),
    shell:
        "{STEP:q} aggregate {params.settings:q} --stamp {input.stamp:q} --scores {input.scores:q}"
        " --folder {plan.results:q} 2> {log:q}"


rule bag_synthetic_domains:
    input:
        ancient(plan.compiled()),
    output:
        plan.standalone("synthetic"),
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
        plan.standalone("simulate"),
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
