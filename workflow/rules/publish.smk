from costbench.workflow.planning.drawings import caption_file, findings_code

for drawing in DRAWINGS:

    rule:
        name:
            f"draw_{drawing.name}"
        input:
            STAMP,
            tables_in(plan.results if drawing.needs_training else EARLY, drawing.tables),
        output:
            f"{plan.figures}/{{figure}}.pdf",
            report(
                f"{plan.figures}/{{figure}}.png",
                caption=caption_file("{{ snakemake.params.caption }}"),
                category=lambda w: DRAWING_OF[w.figure].titles[w.figure],
                labels={"figure": "{figure}"},
            ),
        log:
            f"{plan.logs}/draw_{drawing.name}/{{figure}}.log",
        wildcard_constraints:
            figure="|".join(drawing.figures),
        # One figure goes first, so that Matplotlib is loaded long before the others wait for it.
        priority: FIRST if drawing.name == "examples" else 0
        resources:
            mem_mb=doubling(1000),
            runtime=doubling(10),
        params:
            step=draw_step,
            caption=lambda w: DRAWING_OF[w.figure].figures[w.figure].docstring,
            code=drawing.code,
            folder=results_folder if drawing.needs_training else early_folder,
            figures=lambda wildcards, output: os.path.dirname(output[0]),
        shell:
            "{params.step} --folder {params.folder:q} --out {params.figures:q} 2> {log:q}"


FIGURE_FILES = [
    expand(getattr(rules, f"draw_{drawing.name}").output, figure=drawing.figures) for drawing in DRAWINGS
]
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
    priority: BEFORE_FIGURES
    localrule: True
    params:
        step=step("write_findings"),
        code=findings_code(CONTENTS),
        folder=results_folder,
        figures=lambda wildcards: FIGURES_FOLDER,
    shell:
        "{params.step} --folder {params.folder:q} --figures {params.figures:q} 2> {log:q}"
