for question in ASKED:

    rule:
        name:
            f"draw_{question}"
        input:
            tables(SUMMARY_TABLES),
            rules.aggregate.output.record,
        output:
            [f"{plan.figures}/{name}.pdf" for name in QUESTIONS[question].figures],
            [
                report(
                    f"{plan.figures}/{name}.png",
                    caption=f"../report/{name}.rst",
                    category=QUESTIONS[question].title,
                    labels={"figure": name},
                )
                for name in QUESTIONS[question].figures
            ],
        log:
            f"{plan.logs}/draw_{question}.log",
        resources:
            mem_mb=doubling(1000),
            runtime=doubling(10),
        params:
            settings=lambda _, topic=question: plan.encode({"topic": topic}),
            code=code_fingerprint("workflow.steps.draw", *QUESTIONS[question].figure_modules),
        shell:
            "{STEP:q} draw {params.settings:q} --folder {plan.results:q} --out {plan.figures:q} 2> {log:q}"


rule write_findings:
    input:
        tables(SUMMARY_TABLES),
        rules.aggregate.output.record,
    output:
        report(f"{plan.results}/findings.md", caption="../report/findings.rst", category="Findings"),
        [f"{plan.results}/tables/{name}.tex" for name in latex_tables(ASKED)],
    log:
        f"{plan.logs}/write_findings.log",
    localrule: True
    params:
        code=code_fingerprint("workflow.steps.write_findings"),
    shell:
        "{STEP:q} write_findings {{}} --folder {plan.results:q} --figures {plan.figures:q} 2> {log:q}"
