# MetaCost against BagCost, from download to figures. The settings are in config/config.yaml.

from snakemake.utils import min_version

from costbench.workflow.planning import Plan, exit_on_bad_input, lift_rate_limit

min_version("9.20")


configfile: f"{workflow.basedir}/config/config.yaml"


report: "workflow/report/study.rst"


with exit_on_bad_input():
    plan = Plan(config, f"{workflow.basedir}/config/catalogue.tsv")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"  # download, prepare, sample_matrices
include: "workflow/rules/train.smk"  # compile_tree, train, score
include: "workflow/rules/tables.smk"  # record_run, the simulations, aggregate, export_matrices
include: "workflow/rules/publish.smk"  # draw_*, write_findings


onstart:
    lift_rate_limit(workflow)


onsuccess:
    print(
        f"The findings are in {plan.results}/findings.md, and the figures in {plan.figures}/.",
        file=sys.stderr,
    )


rule all:
    default_target: True
    input:
        rules.record_run.output,
        rules.aggregate.output,
        rules.export_matrices.output,
        rules.write_findings.output,
        [getattr(rules, f"draw_{question}").output for question in ASKED],
