# MetaCost against BagCost, from download to figures. The settings are in config/config.yaml.

from snakemake.utils import min_version

from costbench.workflow.plan import plan_or_exit

min_version("9.20")


configfile: f"{workflow.basedir}/config/config.yaml"


report: "workflow/report/study.rst"


plan = plan_or_exit(config, f"{workflow.basedir}/config/catalogue.tsv")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"  # download, prepare, sample_matrices, export_matrices
include: "workflow/rules/train.smk"  # compile_tree, train, score
include: "workflow/rules/tables.smk"  # record_run, aggregate, bag_synthetic_domains, simulate
include: "workflow/rules/publish.smk"  # draw_*, write_findings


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
        [figure_files(topic) for topic in FIGURES],
