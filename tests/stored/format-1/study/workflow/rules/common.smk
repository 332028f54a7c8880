import sys

from costbench.experiment.tables import COLUMNS, SUMMARY_TABLES
from costbench.figures.catalogue import FIGURES, QUESTIONS, topic_modules
from costbench.reports.catalogue import LATEX_TABLES
from costbench.workflow.fingerprint import code_fingerprint, template_fingerprint

# Each step is a module of costbench.workflow.steps. Unlike script:, this survives a space in the path.
STEP = [sys.executable, "-P", "-m", "costbench.workflow"]
DATASETS = list(plan.study.datasets)


onstart:
    # Snakemake's limit on the rate of submissions keeps a timer firing for every job that has ever run,
    # which in a long study takes a fifth of a core. One machine needs no limit, and no flag turns it off.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


wildcard_constraints:
    dataset=r"[\w-]+",
    family=r"[\w-]+",
    key="[0-9a-f]{12}",
    folds=r"\d+-\d+",


def tables(names):
    return [f"{plan.results}/{name}.csv" for name in names]


def figure_files(topic):
    return [f"{plan.figures}/{name}.{kind}" for name in FIGURES[topic] for kind in ("pdf", "png")]


def megabytes(wildcards, attempt):
    return plan.sizes[wildcards.dataset].megabytes(attempt)


def minutes(wildcards, attempt):
    return plan.sizes[wildcards.dataset].minutes(attempt)


def doubling(first):
    return lambda wildcards, attempt: first * 2 ** (attempt - 1)
