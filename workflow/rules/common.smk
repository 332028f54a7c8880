import sys

from costbench.study.questions import QUESTIONS, latex_tables
from costbench.study.tables import COLUMNS, SUMMARY_TABLES
from costbench.workflow.fingerprint import code_fingerprint
from costbench.workflow.sizing import doubled

# Each step is a module of costbench.workflow.steps. Unlike script:, this survives a space in the path.
STEP = [sys.executable, "-P", "-m", "costbench.workflow"]
ASKED = plan.study.questions

# A key is a hash of one job's settings and code. A file lies under the keys of the jobs before it.
PREPARED = "{dataset}/{prepare_key}"
SAMPLED = f"{PREPARED}/{{sample_key}}"


wildcard_constraints:
    dataset=r"[\w-]+",
    family=r"[\w-]+",
    checksum="[0-9a-f]{12}",
    prepare_key="[0-9a-f]{12}",
    sample_key="[0-9a-f]{12}",
    train_key="[0-9a-f]{12}",
    score_key="[0-9a-f]{12}",
    coverage_key="[0-9a-f]{12}",
    size=r"\d+",
    folds=r"\d+-\d+",


def settings(step):
    """A job's settings as JSON, after a check that the keys in its file's name are still theirs."""
    return lambda wildcards: plan.settings_for(step, wildcards)


def for_each_dataset(output):
    return [output[0].format(**plan.wildcards(dataset)) for dataset in plan.study.datasets]


def raw_file(wildcards):
    """Its time does not matter, since the key holds its checksum. A bundled set has no file."""
    source = plan.study.datasets[wildcards.dataset]
    if source.is_downloaded:
        return ancient(rules.download.output[0].format(**plan.wildcards(source.name)))
    return ancient(source.path) if source.path else []


def training_files(wildcards):
    return [rules.train.output[0].format(**job) for job in plan.training_wildcards(wildcards.dataset)]


def coverage_files():
    return [rules.measure_coverage.output[0].format(**job) for job in plan.coverage_wildcards()]


def tables(names):
    return [f"{plan.results}/{name}.csv" for name in names]


def megabytes(wildcards, attempt):
    return plan.sizes[wildcards.dataset].megabytes(attempt)


def minutes(wildcards, attempt):
    return plan.sizes[wildcards.dataset].minutes(attempt)


def doubling(first):
    return lambda wildcards, attempt: doubled(first, attempt)
