"""How a data set's work is packed into jobs, and what each asks a scheduler for. None of it changes a result.

A family is a set of methods that are trained in one job, so that they share a base learner's bags.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from costbench.data.catalogue import Source
from costbench.methods.contracts import CostFreeMethod
from costbench.readers.folders import data_files
from costbench.study.experiments.recipes import Plugin, Recipe, grid_settings
from costbench.workflow.config.study import Study
from costbench.workflow.planning.fingerprint import fingerprint

SHARED = "base-learner"  # the family of the study's own base learner
_SLOWER = 10  # Anything but our own tree is taken to be so many times slower.

_ASSUMED_ATTRIBUTES = 20
_PACKED = (".gz", ".bz2", ".xz", ".zip", ".zsav", ".xlsx", ".ods", ".parquet", ".pq")
_SPLITS_OF_A_SMALL_JOB = 10
_CELLS_OF_A_SHORT_JOB = 15_000  # On more, one job for all splits would keep the other cores waiting.
_MOST_JOBS_IN_A_GROUP = 4  # A group asks for the sum of its training jobs' cores and memory.
_ALL_THE_REST = 999_999  # as the last split of a range


@dataclass(frozen=True)
class Family:
    """The methods on one base learner, or one method that has none."""

    recipes: list[Recipe]
    threads: int

    @property
    def plugin(self) -> Plugin | None:
        return self.recipes[0].plugin

    @property
    def needs_costs(self) -> bool:
        """If not, it is never trained again for other costs."""
        return self._n_fitted_to_costs > 0

    @property
    def has_only_our_tree(self) -> bool:
        recipe = self.recipes[0]
        return self.plugin is None and recipe.learner == "c45" and recipe.method.uses_base_learner

    @property
    def effort(self) -> int:
        """A guess at its work, as a multiple of MetaCost's on C4.5."""
        candidates = len(grid_settings(self.plugin.tune)) if self.plugin else 1
        return max(self._n_fitted_to_costs, 1) * candidates * (1 if self.has_only_our_tree else _SLOWER)

    @cached_property
    def _n_fitted_to_costs(self) -> int:
        return sum(not isinstance(recipe.method, CostFreeMethod) for recipe in self.recipes)


def families_of(study: Study, dataset: str) -> dict[str, Family]:
    """By name, the families that are trained on a data set."""
    return families_among(study, study.trained(dataset))


def families_among(study: Study, names: Iterable[str]) -> dict[str, Family]:
    """By name, the families of some of a study's methods."""
    members = defaultdict(list)
    for name in names:
        method = study.all_methods[name]
        members[_family_name(method.recipe, study)].append(method)
    return {
        name: Family([method.recipe for method in methods], max(method.threads for method in methods))
        for name, methods in members.items()
    }


def _family_name(recipe: Recipe, study: Study) -> str:
    if not recipe.method.uses_base_learner:
        return recipe.name
    if recipe.bags:
        return f"{_family_name(replace(recipe, bags=None), study)}-{recipe.bags}-bags"
    single_model = study.all_methods["c45"].recipe
    if (recipe.learner, recipe.plugin) == (single_model.learner, single_model.plugin):
        return SHARED
    if recipe.plugin is None:
        return f"{SHARED}-{recipe.learner}"
    return f"{SHARED}-{fingerprint(asdict(recipe.plugin))}"


@dataclass(frozen=True)
class Size:
    """The amount of work on one data set."""

    rows: int
    cells: int
    n_splits: int  # over all repeats
    count_is_known: bool  # If not, `n_splits` is a guess.
    fits_per_split: int
    splits_per_job: int | None  # None leaves it to the size.

    @classmethod
    def of(cls, source: Source, study: Study) -> "Size":
        rows, cells = _rows_and_cells(source)
        config = study.config
        cost_models = study.costs_of(source.name).values()
        n_scenarios = sum(config.matrices if model.is_random else 1 for model in cost_models)
        splitter = study.splitter(source.name)
        n_splits = splitter.n_splits * study.repeats[source.name]
        bags = max(study.all_methods[name].recipe.bags or config.bags for name in study.trained(source.name))
        fits = n_scenarios + 2 * bags
        return cls(rows, cells, n_splits, splitter.count_is_known, fits, config.folds_per_job)

    @property
    def is_small(self) -> bool:
        return self.rows <= 10_000 and self.cells * self.fits_per_split * self.n_splits <= 2e9

    def fold_ranges(self, family: Family) -> list[str]:
        """One `first-last` for each of a family's jobs. Splits are numbered on through the repeats."""
        firsts = range(0, self.n_splits, self._job_length(family))
        lasts = [first - 1 for first in firsts[1:]]
        lasts.append(self.n_splits - 1 if self.count_is_known else _ALL_THE_REST)
        return [f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)]

    def can_be_grouped(self, families: Iterable[Family]) -> bool:
        """Whether all of the set's steps may be one job. Its request must not grow with the splits."""
        has_few_splits = self.splits_per_job is None and self.n_splits <= _SPLITS_OF_A_SMALL_JOB
        n_jobs = sum(len(self.fold_ranges(family)) for family in families)
        return self.is_small and has_few_splits and n_jobs <= _MOST_JOBS_IN_A_GROUP

    def megabytes(self, attempt: int, family: Family | None = None) -> int:
        """For a training job if there is a `family`, and otherwise for one of the set's other jobs."""
        needed = 600 + self.cells // 10_000
        if family and not family.has_only_our_tree:
            needed += 400 + min(self.rows // 25, 4_000)
        return doubled(needed, attempt)

    def minutes(self, attempt: int, family: Family | None = None) -> int:
        """As for `megabytes`."""
        n_splits, effort = (self._job_length(family), family.effort) if family else (1, 1)
        seconds = n_splits * (10 + 3e-7 * self.cells * self.fits_per_split * effort)
        return doubled(5 + math.ceil(seconds / 60), attempt)

    def _job_length(self, family: Family) -> int:
        """The most splits in one training job."""
        if self.splits_per_job:
            return min(self.splits_per_job, self.n_splits)
        if not self.is_small:
            return 1
        if not family.has_only_our_tree:  # Its jobs may be slow to start.
            return _SPLITS_OF_A_SMALL_JOB
        # The costs do not count here, or new ones would rename the files of methods that ignore them.
        n_jobs = min(math.ceil(self.cells / _CELLS_OF_A_SHORT_JOB), _MOST_JOBS_IN_A_GROUP)
        return math.ceil(_SPLITS_OF_A_SMALL_JOB / max(n_jobs, 1))


def doubled(request: int, attempt: int) -> int:
    """Each retry asks for twice as much."""
    return request * 2 ** (attempt - 1)


def _rows_and_cells(source: Source) -> tuple[int, int]:
    """From the catalogue, or else guessed from the user's `rows` or from the file's size."""
    if source.counts:
        return source.counts["rows"], source.counts["rows"] * source.counts["attributes"]
    cells = (source.rows or 1_000) * _ASSUMED_ATTRIBUTES
    if source.path and not source.rows:
        parts = [part for file in source.files for part in data_files(Path(file))]
        bytes_per_cell = 2 if parts[0].name.lower().endswith(_PACKED) else 6
        cells = sum(part.stat().st_size for part in parts) // bytes_per_cell
    return cells // _ASSUMED_ATTRIBUTES, cells
