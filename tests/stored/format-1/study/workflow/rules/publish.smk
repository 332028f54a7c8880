for topic in FIGURES:

    rule:
        name:
            f"draw_{topic}"
        input:
            tables(SUMMARY_TABLES),
        output:
            [f"{plan.figures}/{name}.pdf" for name in FIGURES[topic]],
            [
                report(
                    f"{plan.figures}/{name}.png",
                    caption=f"../report/{name}.rst",
                    category=QUESTIONS[topic],
                    labels={"figure": name},
                )
                for name in FIGURES[topic]
            ],
        log:
            f"{plan.logs}/draw_{topic}.log",
        resources:
            mem_mb=doubling(1000),
            runtime=doubling(10),
        params:
            settings=lambda _, topic=topic: plan.encode({"topic": topic}),
            code=" ".join(code_fingerprint(module) for module in topic_modules(topic)),
        shell:
            "{STEP:q} draw {params.settings:q} --folder {plan.results:q} --out {plan.figures:q} 2> {log:q}"


rule write_findings:
    input:
        tables(SUMMARY_TABLES),
        f"{plan.results}/run.json",
    output:
        report(f"{plan.results}/findings.md", caption="../report/findings.rst", category="Findings"),
        [f"{plan.results}/tables/{name}.tex" for name in LATEX_TABLES],
    log:
        f"{plan.logs}/write_findings.log",
    localrule: True
    params:
        code=code_fingerprint("workflow.steps.write_findings"),
        template=template_fingerprint("reports/findings.md.jinja"),
    shell:
        "{STEP:q} write_findings {{}} --folder {plan.results:q} --figures {plan.figures:q} 2> {log:q}"
