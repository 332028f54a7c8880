for drawing in DRAWINGS:

    rule:
        name:
            f"draw_{drawing.name}"
        input:
            STAMP,
            tables_in(plan.results if drawing.needs_training else EARLY, drawing.tables),
        output:
            [f"{plan.figures}/{name}.pdf" for name in drawing.figures],
            [
                report(
                    f"{plan.figures}/{name}.png",
                    caption=f"../report/{name}.rst",
                    category=drawing.title,
                    labels={"figure": name},
                )
                for name in drawing.figures
            ],
        log:
            f"{plan.logs}/draw_{drawing.name}.log",
        resources:
            mem_mb=doubling(1000),
            runtime=doubling(10),
        params:
            step=step("draw", drawing.settings(plan.study.config.figure_width)),
            code=drawing.code,
            folder=results_folder if drawing.needs_training else early_folder,
            figures=lambda wildcards, output: os.path.dirname(output[0]),
        shell:
            "{params.step} --folder {params.folder:q} --out {params.figures:q} 2> {log:q}"


FIGURES_FOLDER = os.path.dirname(rules.draw_leaderboard.output[0])


rule write_findings:
    input:
        result_tables(SUMMARY_TABLES),
        rules.replace_tables.output.record,
    output:
        report(f"{plan.results}/leaderboard.md", caption="../report/leaderboard.rst", category="Leaderboard"),
        [f"{plan.results}/tables/{name}.tex" for name in CONTENTS.latex_tables],
        findings=report(f"{plan.results}/findings.md", caption="../report/findings.rst", category="Findings"),
    log:
        f"{plan.logs}/write_findings.log",
    localrule: True
    params:
        step=step("write_findings"),
        code=code_fingerprint("workflow.steps.write_findings"),
        folder=results_folder,
        figures=lambda wildcards: FIGURES_FOLDER,
    shell:
        "{params.step} --folder {params.folder:q} --figures {params.figures:q} 2> {log:q}"
