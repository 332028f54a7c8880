import os
import sys

from costbench.study.results.tables import (
    COLUMNS,
    DESCRIPTIONS,
    SIMULATED,
    SUMMARY_TABLES,
    SYNTHETIC,
    TRAINED,
)
from costbench.workflow.planning.drawings import drawings
from costbench.workflow.planning.packing import doubled
from costbench.workflow.planning.plan import ANY_COSTS, encode
from costbench.workflow.snakefile import Command, change_marker, check_results_folder

CONTENTS = plan.study.contents
DRAWINGS = drawings(CONTENTS)
DRAWING_OF = {figure: drawing for drawing in DRAWINGS for figure in drawing.figures}

# Priorities. Long jobs start early, so that no core is left alone with one. The figures, at 0, fill the gaps.
FIRST, LONG, BEFORE_TRAINING, BEFORE_FIGURES = 4, 3, 2, 1

# A key is a hash of one job's settings and code. A file lies under the keys of the jobs before it.
PREPARED = "{dataset}/{prepare_key}"
SAMPLED = f"{PREPARED}/{{sample_key}}"


wildcard_constraints:
    checksum="[0-9a-f]{12}",
    prepare_key="[0-9a-f]{12}",
    sample_key="[0-9a-f]{12}",
    costs_key=f"[0-9a-f]{{12}}|{ANY_COSTS}",
    train_key="[0-9a-f]{12}",
    score_key="[0-9a-f]{12}",
    coverage_key="[0-9a-f]{12}",
    log_key="[0-9a-f]{12}",
    dataset=r"[\w-]+",
    domain=r"\w+",
    part=r"\d+",
    family=r"[\w.-]+",
    size=r"\d+",
    folds=r"\d+-\d+",


def step(name, settings=None):
    """The command of a job that a study has only once."""
    return Command(name, encode(settings or {}))


def step_of_dataset(name):
    """The command of a data set's job, after a check that the keys in its file's name are still theirs."""
    return lambda w: Command(name, plan.settings_for(name, w), plan.runs_user_code(name, w))


def draw_step(wildcards):
    """The command that draws a figure."""
    drawing = DRAWING_OF[wildcards.figure]
    return step("draw", drawing.settings(wildcards.figure, plan.study.config.figure_width))


def for_each(output, jobs):
    """A rule's output files for some jobs, each given by its wildcards."""
    return [file for wildcards in jobs for file in expand(output, **wildcards)]


def for_each_dataset(output):
    """A rule's output files for all of the study's data sets."""
    return for_each(output, map(plan.wildcards, plan.study.datasets))


def raw_files(wildcards):
    """A data set's files, unless it is bundled. Their times do not matter: the key has their checksums."""
    source = plan.study.sources[wildcards.dataset]
    if source.is_downloaded:
        return ancient(for_each(rules.download.output, [plan.wildcards(source.name)]))
    return [ancient(local(file)) for file in source.files]


def costs_to_train_on(wildcards):
    """The costs, if one of the family's methods is fitted to them."""
    if wildcards.costs_key == ANY_COSTS:
        return []
    return for_each(rules.sample_matrices.output, [plan.wildcards(wildcards.dataset)])


def compiled_rules(wildcards):
    """The sign that C4.5 rules are compiled, if the family uses them."""
    if not plan.family(wildcards).recipes[0].uses_c45_rules:
        return []
    return ancient(rules.compile_rules.output)


def training_files(wildcards):
    """The outputs of all of a data set's training jobs."""
    return for_each(rules.train.output, plan.training_wildcards(wildcards.dataset))


def settings_marker(wildcards):
    """A file that puts the results out of date, unless they have the stamp of the current settings."""
    has_stamp = os.path.exists(STAMP)
    file = local(change_marker(renew=not has_stamp))
    return ancient(file) if has_stamp else file


def tables_in(folder, names):
    return [f"{folder}/{name}.csv" for name in names]


def result_tables(names):
    return tables_in(plan.results, names)


# Folders are read from the rules' outputs, which hold any prefix that a module was given.
def results_folder(wildcards):
    return os.path.dirname(rules.replace_tables.output.record)


def staging_folder(wildcards):
    return os.path.dirname(rules.aggregate.output.record)


def early_folder(wildcards):
    return os.path.dirname(rules.tabulate_descriptions.output.early[0])


def megabytes(wildcards, attempt):
    return plan.sizes[wildcards.dataset].megabytes(attempt)


def minutes(wildcards, attempt):
    return plan.sizes[wildcards.dataset].minutes(attempt)


def doubling(first):
    """A resource that starts at `first`, and doubles with each retry."""
    return lambda wildcards, attempt: doubled(first, attempt)
