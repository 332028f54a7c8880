rule measure_log_coverage:
    """Hold the savings that are estimated from many simulated logs against the truth."""
    input:
        ancient(rules.compile_tree.output),
        data=rules.prepare.output,
    output:
        f"{plan.work}/{PREPARED}/log_coverage.{{log_key}}.zip",
    log:
        f"{plan.logs}/measure_log_coverage/{{dataset}}.{{prepare_key}}.{{log_key}}.log",
    resources:
        mem_mb=megabytes,
        runtime=doubling(60),
    params:
        step=step_of_dataset("measure_log_coverage"),
    shell:
        "{params.step} --data {input.data:q} --out {output:q} 2> {log:q}"


rule rank_on_logs:
    """Train the study's methods on a few simulated logs, and on all labels of the same rows."""
    input:
        ancient(rules.compile_tree.output),
        data=rules.prepare.output,
    output:
        f"{plan.work}/{PREPARED}/log_costs.{{log_key}}.zip",
    log:
        f"{plan.logs}/rank_on_logs/{{dataset}}.{{prepare_key}}.{{log_key}}.log",
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(60),
    params:
        step=step_of_dataset("rank_on_logs"),
    shell:
        "{params.step} --data {input.data:q} --out {output:q} 2> {log:q}"


rule run_experiment:
    """Learn a policy from a real experiment, at each price of its actions."""
    input:
        ancient(rules.compile_tree.output),
        raw=raw_files,
    output:
        f"{plan.work}/{{dataset}}/experiment.{{log_key}}.zip",
    log:
        f"{plan.logs}/run_experiment/{{dataset}}.{{log_key}}.log",
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(60),
    params:
        step=step_of_dataset("run_experiment"),
    shell:
        "{params.step} --raw {input.raw:q} --out {output:q} 2> {log:q}"


LOG_PARTS = [
    *for_each(rules.measure_log_coverage.output, plan.log_wildcards("measure_log_coverage")),
    *for_each(rules.rank_on_logs.output, plan.log_wildcards("rank_on_logs")),
    *for_each(rules.run_experiment.output, plan.log_wildcards("run_experiment")),
]
