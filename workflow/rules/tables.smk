rule record_run:
    """Its file is the stamp of today's settings and code, on which every table and figure depends."""
    input:
        changed_settings,
    output:
        f"{plan.work}/run.{plan.run_key}.json",
    log:
        f"{plan.logs}/record_run.log",
    localrule: True
    params:
        step=step("record", plan.record()),
    shell:
        "{params.step} --out {output:q} 2> {log:q}"


STAMP = rules.record_run.output[0]
ASKED = set(CONTENTS.questions)

# These tables need no trained method. One that none of the asked questions needs gets its header alone.
for subject, names, parts in [
    ("descriptions", DESCRIPTIONS, for_each_dataset(rules.sample_matrices.output)),
    ("synthetic", SYNTHETIC, rules.bag_synthetic_domains.output if CONTENTS.has_synthetic_part else []),
    ("simulations", SIMULATED, rules.simulate.output if ASKED & {"matrices", "methods"} else []),
]:

    rule:
        name:
            f"tabulate_{subject}"
        input:
            STAMP,
            parts=parts,
        output:
            tables_in(STAGED, names),
            early=tables_in(EARLY, names),
        log:
            f"{plan.logs}/tabulate_{subject}.log",
        localrule: True
        params:
            step=step("tabulate"),
        shell:
            "{params.step} --parts {input.parts:q} --out {output:q} 2> {log:q}"


rule aggregate:
    """Join the data sets' scores, and compare the methods across them."""
    input:
        stamp=STAMP,
        scores=for_each_dataset(rules.score.output),
        coverage=for_each(rules.measure_coverage.output, plan.coverage_wildcards()),
    output:
        tables_in(STAGED, TRAINED),
        record=f"{STAGED}/run.json",
    log:
        f"{plan.logs}/aggregate.log",
    localrule: True
    params:
        step=step("aggregate", plan.aggregate()),
        folder=staging_folder,
    shell:
        "{params.step} --stamp {input.stamp:q} --scores {input.scores:q} --coverage {input.coverage:q}"
        " --folder {params.folder:q} 2> {log:q}"


rule export_matrices:
    input:
        STAMP,
        data=for_each_dataset(rules.prepare.output),
        matrices=for_each_dataset(rules.sample_matrices.output),
    output:
        plan.matrix_tables(STAGED),
    log:
        f"{plan.logs}/export_matrices.log",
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
        tables_in(STAGED, COLUMNS),
        rules.aggregate.output.record,
        rules.export_matrices.output,
        stamp=STAMP,
    output:
        result_tables(COLUMNS),
        plan.matrix_tables(plan.results),
        record=f"{plan.results}/run.json",
    log:
        f"{plan.logs}/replace_tables.log",
    localrule: True
    params:
        step=step("replace_tables"),
        staged=staging_folder,
        folder=results_folder,
    shell:
        "{params.step} --stamp {input.stamp:q} --staged {params.staged:q} --folder {params.folder:q} 2> {log:q}"


check_results_folder(os.path.dirname(rules.replace_tables.output.record))
