# MetaCost against BagCost, from download to figures. The settings are in config/config.yaml.

from snakemake.utils import min_version

from costbench.workflow.snakefile import closing_line, lift_rate_limit, plan_study, start_fork_servers

min_version("9.20")


configfile: f"{workflow.current_basedir}/config/config.yaml"


report: "workflow/report/study.rst"


plan = plan_study(config, workflow.current_basedir)


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"  # download, prepare, sample_matrices
include: "workflow/rules/train.smk"  # compile_tree, compile_rules, train, score
include: "workflow/rules/simulations.smk"  # bag_synthetic_domains, vary_columns, simulate, measure_coverage
include: "workflow/rules/logs.smk"  # measure_log_coverage, rank_on_logs, run_experiment
include: "workflow/rules/tables.smk"  # record_run, tabulate_*, aggregate, export_matrices, replace_tables
include: "workflow/rules/publish.smk"  # draw_*, write_findings


onstart:
    lift_rate_limit(workflow)
    start_fork_servers(workflow)


onsuccess:
    findings = rules.write_findings.output.findings
    print(closing_line(STAMP, rules.all.input, findings, FIGURES_FOLDER), file=sys.stderr)


rule data:
    """Download, read and split every data set."""
    input:
        for_each_dataset(rules.prepare.output),
    localrule: True


rule tables:
    """Train the methods, and write every result table."""
    input:
        rules.record_run.output,
        rules.replace_tables.output,
    localrule: True


rule figures:
    """Draw every figure."""
    input:
        rules.record_run.output,
        FIGURE_FILES,
    localrule: True


rule all:
    """The tables, the figures and the findings."""
    default_target: True
    input:
        rules.tables.input,
        rules.figures.input,
        rules.write_findings.output,
    localrule: True
