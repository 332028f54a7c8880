"""The plan of a study's jobs: each one's settings, and the key that names its file.

A key is a hash of a job's own settings, code and numerical packages. The rules put a job's file under
the keys of the jobs before it. So results made under different settings cannot be mixed, not even by a
job that outlived its run.
"""

import json
import platform
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from costbench.errors import InputError
from costbench.files import sha256
from costbench.methods.built_in import METHODS
from costbench.methods.contracts import CostFittedMethod
from costbench.study.plugins import Plugin
from costbench.study.tables import RESULTS_FORMAT
from costbench.workflow.fingerprint import code_fingerprint, fingerprint, plugin_fingerprint
from costbench.workflow.sizing import Size
from costbench.workflow.study import read_study

Settings = dict[str, Any]
SHARED = "base-learner"  # The family of methods that share a fold's ensemble. Any other is one method.
_NUMERICAL = ("numpy", "numba", "scipy", "scikit-learn")
_RECORDED = ("costbench", *_NUMERICAL, "pandas", "matplotlib", "seaborn", "snakemake")


@contextmanager
def exit_on_bad_input() -> Iterator[None]:
    """A mistake in a config ends Snakemake with its message, and no traceback."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from None


def lift_rate_limit(workflow: Any) -> None:
    """Turn off Snakemake's limit on the rate of submissions, in a run on one machine.

    The limit keeps a timer firing for every job that has ever run, which in a long study takes a fifth
    of a core. No flag turns it off, and a Snakemake without these attributes is left as it is.
    """
    with suppress(AttributeError):
        if workflow.local_exec:
            workflow.scheduler.job_rate_limiter = None


class Plan:
    """What the rules ask about a study."""

    def __init__(self, config: Mapping[str, Any], catalogue: Path | str) -> None:
        self.study = read_study(config, catalogue)
        self.results = self.study.config.results_dir
        self.figures = self.study.config.figures_dir
        self.work = f"{self.results}/work"
        self.logs = f"{self.results}/logs"
        self.sizes = {name: Size.of(source, self.study) for name, source in self.study.datasets.items()}
        self._given = dict(config)
        self._versions = {name: metadata.version(name) for name in _RECORDED}
        self._checksums = {name: self._checksum(name) for name in self.study.datasets}
        self._keys: dict[tuple[str, ...], str] = {}

    def families(self, dataset: str) -> dict[str, list[str]]:
        """The methods to train, in the sets that train together."""
        wanted = {*self.study.methods, *self.study.baselines(dataset)}
        if "bagcost" in wanted:
            wanted.add("bagcost_hard")  # The question about votes needs its scores.
        shared = [name for name, method in METHODS.items() if method.uses_base_learner and name in wanted]
        return {SHARED: shared} | {name: [name] for name in self.study.methods if name not in shared}

    # The settings of each step, which are the arguments of its `run`.

    def download(self, dataset: str) -> Settings:
        return {"source": asdict(self.study.datasets[dataset])}

    def prepare(self, dataset: str) -> Settings:
        study = self.study
        columns = {name for source in study.costs_of(dataset).values() for name in source.columns}
        return {
            "source": asdict(study.datasets[dataset]) | {"sha256": self._checksums[dataset], "rows": 0},
            "cost_columns": sorted(columns),
            "splitter": study.splitter.as_plain(),
            "repeats": study.repeats(dataset),
            "seed": study.config.seed,
        }

    def sample(self, dataset: str) -> Settings:
        cost_models = [(name, source.as_plain()) for name, source in self.study.costs_of(dataset).items()]
        settings = {"cost_models": cost_models, "side_experiments": "methods" in self.study.questions}
        return settings | self._config("matrices", "sound_only", "seed")

    def train(self, dataset: str, family: str) -> Settings:
        settings = {"methods": self.families(dataset)[family]} | self._config("seed")
        if family not in self.study.plugins:
            settings |= self._config("bags")
        if plugin := self._plugin(family):
            settings["base_learner" if family == SHARED else "plugin"] = asdict(plugin)
        return settings

    def score(self, dataset: str) -> Settings:
        study = self.study
        settings = {
            "methods": list(study.methods),
            "baselines": study.baselines(dataset),
            "pairs": study.pairs,
        }
        return settings | self._config("bags")

    def aggregate(self) -> Settings:
        study = self.study
        trained = {name for dataset in study.datasets for name in self.families(dataset)[SHARED]}
        rows = []
        for name, method in (METHODS | study.methods).items():
            if name in trained or name in study.methods:
                label = "Base learner" if name == "c45" and study.base_learner else method.label
                rows.append(
                    {"method": name, "label": label, "kind": method.kind, "compared": name in study.methods}
                )
        return {"methods": rows, "cost_models": list(study.cost_models)}

    def synthetic(self) -> Settings:
        sizes = sorted(set(self.study.config.synthetic_sizes))
        return {"synthetic_sizes": sizes} | self._config("synthetic_repeats", "bags", "seed")

    def simulate(self) -> Settings:
        return self._config("simulations", "seed")

    def measure_coverage(self, dataset: str) -> Settings:
        splitting = {"splitter": self.study.splitter.as_plain(), "repeats": self.study.repeats(dataset)}
        return splitting | self._config("simulations", "bags", "seed")

    def compile(self) -> Settings:
        return {}

    def record(self) -> Settings:
        datasets = {
            name: {"sha256": self._checksums[name], "scores": fingerprint(self.wildcards(name))}
            for name in self.study.datasets
        }
        # The findings quote these, so they are recorded even where they were left to their defaults.
        quoted = self._config("matrices", "folds", "bags", "synthetic_repeats", "simulations")
        resolved = {"questions": self.study.questions} | self._config("train_share", "published_savings")
        config = {"repeats": 1} | quoted | self._given | resolved
        return {
            "format": RESULTS_FORMAT,
            "config": config,
            "datasets": datasets,
            "versions": {"python": platform.python_version()} | self._versions,
        }

    @staticmethod
    def encode(settings: Settings) -> str:
        """Settings as a step takes them."""
        return json.dumps(settings, sort_keys=True, default=str)

    # Keys, and the wildcards that hold them.

    def key(self, step: str, *names: str) -> str:
        """The key of a step's job. `names` are the data set and the family, as far as the step has them."""
        if (step, *names) not in self._keys:
            parts = [code_fingerprint(f"workflow.steps.{step}"), [self._versions[n] for n in _NUMERICAL]]
            if step == "train" and (plugin := self._plugin(names[1])):
                parts.append(plugin_fingerprint(plugin.module()))
            if step == "score":  # It reads many files, so its own cannot lie under their keys.
                parts += [self.key("train", *names, family) for family in self.families(*names)]
            self._keys[step, *names] = fingerprint(parts, self.encode(getattr(self, step)(*names)))
        return self._keys[step, *names]

    @cached_property
    def run_key(self) -> str:
        """The key of the run's record. Only one is kept, so a return to earlier settings is a change."""
        return fingerprint(self.encode(self.record()))

    def wildcards(self, dataset: str) -> dict[str, str]:
        """The wildcards of a data set's files."""
        source = self.study.datasets[dataset]
        keys = {f"{step}_key": self.key(step, dataset) for step in ("prepare", "sample", "score")}
        return {"dataset": dataset, "checksum": source.sha256[:12], "file": source.file} | keys

    def training_wildcards(self, dataset: str) -> list[dict[str, str]]:
        """The wildcards of each of a data set's training jobs."""
        return [
            self.wildcards(dataset)
            | {"family": family, "train_key": self.key("train", dataset, family), "folds": folds}
            for family in self.families(dataset)
            for folds in self.sizes[dataset].fold_ranges
        ]

    def coverage_wildcards(self) -> list[dict[str, str]]:
        """The wildcards of each job that measures the intervals' coverage."""
        return [
            self.wildcards(dataset)
            | {"coverage_key": self.key("measure_coverage", dataset), "size": str(size)}
            for dataset in self.study.datasets
            for size in sorted(set(self.study.config.coverage_sizes))
        ]

    def settings_for(self, step: str, wildcards: Any) -> str:
        """A job's encoded settings. A file whose name holds other keys than today's is refused."""
        given = dict(wildcards.items())
        names = [given[name] for name in ("dataset", "family") if name in given]
        current = self.wildcards(given["dataset"])
        if "family" in given:
            current["train_key"] = self.key("train", *names)
        if "coverage_key" in given:
            current["coverage_key"] = self.key(step, *names)
        if stale := [name for name, value in current.items() if given.get(name, value) != value]:
            raise InputError(
                f"This file of {given['dataset']} is named for other settings or code: its {stale[0]} is "
                f"now {current[stale[0]]}. Did they change while the study ran? Run it again."
            )
        part = {name: kind(given[name]) for name, kind in (("folds", str), ("size", int)) if name in given}
        return self.encode(getattr(self, step)(*names) | part)

    def matrix_tables(self) -> list[str]:
        """The files that show each data set's costs."""
        study = self.study
        return [
            f"{self.results}/matrices/{d}/{model}.csv" for d in study.datasets for model in study.costs_of(d)
        ]

    # What to ask a scheduler for.

    def group(self, dataset: str) -> str | None:
        """On a cluster, a small data set's steps are submitted as one job."""
        return "small" if self.sizes[dataset].is_small else None

    def train_megabytes(self, dataset: str, family: str, attempt: int) -> int:
        return self.sizes[dataset].megabytes(
            attempt, forests=family != SHARED or bool(self.study.base_learner)
        )

    def train_minutes(self, dataset: str, family: str, folds: str, attempt: int) -> int:
        first, last = map(int, folds.split("-"))
        effort = 10  # Anything but our own tree is taken to be ten times slower.
        if family == SHARED:
            refitted = sum(
                isinstance(METHODS[name], CostFittedMethod) for name in self.families(dataset)[SHARED]
            )
            effort = max(refitted, 1) * (10 if self.study.base_learner else 1)
        return self.sizes[dataset].minutes(attempt, last - first + 1, effort)

    def _config(self, *keys: str) -> Settings:
        return {key: getattr(self.study.config, key) for key in keys}

    def _plugin(self, family: str) -> Plugin | None:
        return self.study.base_learner if family == SHARED else self.study.plugins.get(family)

    def _checksum(self, dataset: str) -> str:
        source = self.study.datasets[dataset]
        found = sha256(source.path) if source.path else source.sha256
        if source.sha256 not in ("", found):
            raise InputError(f"{source.path}: its SHA-256 is {found}, but the config says {source.sha256}.")
        return found
