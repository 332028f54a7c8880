# Snakemake deletes a job's outputs before it runs. So new tables are written here, and replace the earlier
# ones only once all are whole.
STAGED = f"{plan.work}/staged.{plan.run_key}"
# The tables that need no training are here too, for the figures that need none either.
EARLY = f"{plan.work}/early"


rule record_run:
    """Write the stamp, which is named for the current settings and code. All results depend on it."""
    input:
        settings_marker,
    output:
        f"{plan.work}/run.{plan.run_key}.json",
    log:
        f"{plan.logs}/record_run.log",
    priority: FIRST
    localrule: True
    params:
        step=step("record", plan.record()),
    shell:
        "{params.step} --out {output:q} 2> {log:q}"


STAMP = rules.record_run.output[0]


rule tabulate_descriptions:
    """The tables that describe the data sets and their costs."""
    input:
        rules.record_run.output,
        parts=for_each_dataset(rules.sample_matrices.output),
    output:
        staged=tables_in(STAGED, DESCRIPTIONS),
        early=tables_in(EARLY, DESCRIPTIONS),
    log:
        f"{plan.logs}/tabulate_descriptions.log",
    priority: BEFORE_FIGURES
    localrule: True
    params:
        step=step("tabulate"),
    shell:
        "{params.step} --parts {input.parts:q} --out {output:q} 2> {log:q}"


rule tabulate_synthetic:
    """The tables of the synthetic domains. If the study leaves those out, they hold only a header."""
    input:
        rules.record_run.output,
        parts=SYNTHETIC_PARTS if CONTENTS.has_synthetic_part else [],
    output:
        staged=tables_in(STAGED, SYNTHETIC),
        early=tables_in(EARLY, SYNTHETIC),
    log:
        f"{plan.logs}/tabulate_synthetic.log",
    priority: BEFORE_FIGURES
    localrule: True
    params:
        step=step("tabulate"),
    shell:
        "{params.step} --parts {input.parts:q} --out {output:q} 2> {log:q}"


rule tabulate_simulations:
    """The tables of the simulations. If no question needs those, they hold only a header."""
    input:
        rules.record_run.output,
        parts=rules.simulate.output if plan.needs_simulations else [],
    output:
        staged=tables_in(STAGED, SIMULATED),
        early=tables_in(EARLY, SIMULATED),
    log:
        f"{plan.logs}/tabulate_simulations.log",
    priority: BEFORE_FIGURES
    localrule: True
    params:
        step=step("tabulate"),
    shell:
        "{params.step} --parts {input.parts:q} --out {output:q} 2> {log:q}"


rule aggregate:
    """Join the data sets' scores, and compare the methods across them."""
    input:
        stamp=rules.record_run.output,
        scores=for_each_dataset(rules.score.output),
        coverage=for_each(rules.measure_coverage.output, plan.coverage_wildcards()),
        logs=LOG_PARTS,
    output:
        tables_in(STAGED, TRAINED),
        record=f"{STAGED}/run.json",
    log:
        f"{plan.logs}/aggregate.log",
    priority: BEFORE_FIGURES
    localrule: True
    params:
        step=step("aggregate", plan.aggregate()),
        folder=staging_folder,
    shell:
        "{params.step} --stamp {input.stamp:q} --scores {input.scores:q}"
        " --parts {input.coverage:q} {input.logs:q} --folder {params.folder:q} 2> {log:q}"


rule export_matrices:
    """Write the costs that each data set was scored under.

    One empty file stands for all the tables, since Snakemake hashes each input of a job for each output.
    """
    input:
        rules.record_run.output,
        data=for_each_dataset(rules.prepare.output),
        matrices=for_each_dataset(rules.sample_matrices.output),
    output:
        touch(f"{STAGED}/matrices.done"),
    log:
        f"{plan.logs}/export_matrices.log",
    priority: BEFORE_FIGURES
    localrule: True
    params:
        step=step("export_matrices", plan.export_matrices()),
        folder=lambda wildcards: f"{staging_folder(wildcards)}/matrices",
    shell:
        "{params.step} --data {input.data:q} --matrices {input.matrices:q}"
        " --folder {params.folder:q} 2> {log:q}"


rule replace_tables:
    """Move the new tables into place. That only renames files, and so needs no room on the disk."""
    input:
        rules.tabulate_descriptions.output.staged,
        rules.tabulate_synthetic.output.staged,
        rules.tabulate_simulations.output.staged,
        rules.aggregate.output,
        exported=rules.export_matrices.output,
        stamp=rules.record_run.output,
    output:
        result_tables(COLUMNS),
        plan.matrix_tables(),
        record=f"{plan.results}/run.json",
    log:
        f"{plan.logs}/replace_tables.log",
    priority: BEFORE_FIGURES
    localrule: True
    params:
        step=step("replace_tables"),
        staged=staging_folder,
        folder=results_folder,
    shell:
        "{params.step} --stamp {input.stamp:q} --exported {input.exported:q}"
        " --staged {params.staged:q} --folder {params.folder:q} 2> {log:q}"


check_results_folder(os.path.dirname(rules.replace_tables.output.record))
