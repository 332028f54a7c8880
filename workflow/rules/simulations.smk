from costbench.study.experiments.domains import DOMAINS
from costbench.workflow.planning.plan import VARIED_PARTS


rule bag_synthetic_domains:
    """Compare bagged votes with the true probabilities, on a domain where those are known."""
    input:
        ancient(rules.compile_tree.output),
    output:
        f"{plan.work}/synthetic.{plan.key('synthetic')}.{{domain}}.zip",
    log:
        f"{plan.logs}/bag_synthetic_domains/{{domain}}.log",
    priority: LONG
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(30),
    params:
        step=lambda w: step("synthetic", plan.synthetic() | {"domain": w.domain}),
    shell:
        "{params.step} --out {output:q} 2> {log:q}"


rule vary_columns:
    """The same comparison for pruned trees, as the domains get more columns and other noise."""
    input:
        ancient(rules.compile_tree.output),
    output:
        f"{plan.work}/vary_columns.{plan.key('vary_columns')}.{{part}}.zip",
    log:
        f"{plan.logs}/vary_columns/{{part}}.log",
    priority: LONG
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(30),
    params:
        step=lambda w: step("vary_columns", plan.vary_columns() | {"part": int(w.part)}),
    shell:
        "{params.step} --out {output:q} 2> {log:q}"


SYNTHETIC_PARTS = [
    *expand(rules.bag_synthetic_domains.output, domain=DOMAINS),
    *expand(rules.vary_columns.output, part=range(VARIED_PARTS)),
]


rule simulate:
    """Simulate the share of degenerate matrices, and the coverage of the intervals."""
    output:
        f"{plan.work}/simulate.{plan.key('simulate')}.zip",
    log:
        f"{plan.logs}/simulate.log",
    priority: LONG
    resources:
        mem_mb=doubling(500),
        runtime=doubling(30),
    params:
        step=step("simulate", plan.simulate()),
    shell:
        "{params.step} --out {output:q} 2> {log:q}"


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
        step=step_of_dataset("measure_coverage"),
    shell:
        "{params.step} --data {input.data:q} --out {output:q} 2> {log:q}"
