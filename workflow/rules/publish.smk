from costbench.workflow.planning.drawings import caption_file, findings_code

for drawing in DRAWINGS:

    rule:
        name:
            f"draw_{drawing.name}"
        input:
            STAMP,
            tables_in(plan.results if drawing.needs_training else EARLY, drawing.tables),
        output:
            [f"{plan.figures}/{figure.name}.pdf" for figure in drawing.figures],
            [
                report(
                    f"{plan.figures}/{figure.name}.png",
                    caption=caption_file(figure.docstring),
                    category=drawing.titles[figure.name],
                    labels={"figure": figure.name},
                )
                for figure in drawing.figures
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
        report(
            f"{plan.results}/leaderboard.md",
            caption=caption_file("Every method's rank, relative cost and training time."),
            category="Leaderboard",
        ),
        [f"{plan.results}/tables/{name}.tex" for name in CONTENTS.latex_tables],
        findings=report(
            f"{plan.results}/findings.md",
            caption=caption_file("The answers, their evidence and their limits, from the result tables."),
            category="Findings",
        ),
    log:
        f"{plan.logs}/write_findings.log",
    localrule: True
    params:
        step=step("write_findings"),
        code=findings_code(CONTENTS),
        folder=results_folder,
        figures=lambda wildcards: FIGURES_FOLDER,
    shell:
        "{params.step} --folder {params.folder:q} --figures {params.figures:q} 2> {log:q}"
