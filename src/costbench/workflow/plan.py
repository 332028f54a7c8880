"""Which files a study needs, and the settings of the job that makes each.

A work file's name holds a hash of all that it depends on: settings, data, code and package versions.
So results made under different settings cannot be mixed, not even by a job that outlived its run.
"""

import json
import platform
import sys
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from costbench.errors import InputError
from costbench.experiment.methods import METHODS
from costbench.experiment.plugins import Plugin
from costbench.files import sha256
from costbench.workflow.config import read_study
from costbench.workflow.fingerprint import code_fingerprint, file_fingerprint, fingerprint
from costbench.workflow.sizing import Size

Settings = dict[str, Any]
SHARED = "base-learner"  # The family of methods that share a fold's ensemble. Any other is one method.
_NUMERICAL = ("numpy", "numba", "scipy", "scikit-learn")
_RECORDED = ("costbench", *_NUMERICAL, "pandas", "matplotlib", "seaborn", "snakemake")


def plan_or_exit(config: Mapping[str, Any], catalogue: Path | str) -> "Plan":
    try:
        return Plan(config, catalogue)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from None


class Plan:
    def __init__(self, config: Mapping[str, Any], catalogue: Path | str) -> None:
        self.config, self.study = dict(config), read_study(config, catalogue)
        study = self.study
        self.results, self.figures = study.results_dir, study.figures_dir
        self.work, self.logs = f"{self.results}/work", f"{self.results}/logs"
        self.sizes = {name: Size.of(source, study) for name, source in study.datasets.items()}
        self._versions = {name: metadata.version(name) for name in _RECORDED}
        self._checksums = {name: self._checksum(name) for name in study.datasets}
        # Relative cost and the savings need the first two, and the question about votes needs hard ones.
        helpers = {"constant", "c45", *(["bagcost_hard"] if "bagcost" in study.methods else [])}
        shared = [n for n, m in METHODS.items() if m.uses_base_learner and n in {*study.methods, *helpers}]
        self.families = {SHARED: shared} | {name: [name] for name in study.methods if name not in shared}
        if not any(self._cost_models(name) for name in study.datasets):
            raise InputError("config, cost_models: none of them applies to any of the data sets.")

    # The settings of each step, by the wildcards of its rule.

    def download(self, dataset: str) -> Settings:
        return {"source": asdict(self.study.datasets[dataset])}

    def prepare(self, dataset: str) -> Settings:
        source = self.download(dataset)["source"] | {"sha256": self._checksums[dataset], "rows": 0}
        return {"source": source} | self._settings("folds", "repeats", "seed")

    def sample(self, dataset: str) -> Settings:
        models = list(self._cost_models(dataset).items())
        return {"dataset": dataset, "cost_models": models} | self._settings("matrices", "sound_only", "seed")

    def train(self, dataset: str, family: str) -> Settings:
        settings = {"dataset": dataset, "methods": self.families[family]} | self._settings("seed")
        if family == SHARED:
            settings |= self._settings("bags")
        plugin = self._plugin(family)
        return settings | {"base_learner" if family == SHARED else "plugin": plugin and asdict(plugin)}

    def score(self, dataset: str) -> Settings:
        return {"dataset": dataset} | self._settings("methods", "pairs", "bootstrap_draws", "seed")

    def aggregate(self) -> Settings:
        names, study = [name for family in self.families.values() for name in family], self.study
        known = METHODS | {name: plugin.as_method(name) for name, plugin in study.plugins.items()}
        labels = {name: method.label for name, method in known.items()}
        if study.base_learner:
            labels["c45"] = "Base learner"
        rows = [(n, labels[n], m.kind, n in study.methods) for n, m in known.items() if n in names]
        return {"methods": rows, "cost_models": list(study.cost_models)}

    def synthetic(self) -> Settings:
        return self._settings("synthetic_sizes", "synthetic_repeats", "bags", "seed")

    def simulate(self) -> Settings:
        return self._settings("simulations", "seed")

    def record(self) -> Settings:
        datasets = {n: {"sha256": self._checksums[n], "scores": self.scores(n)} for n in self.study.datasets}
        versions = {"python": platform.python_version()} | self._versions
        return {"config": self.config, "datasets": datasets, "versions": versions}

    # Files.

    def raw(self, dataset: str) -> list[str]:
        source = self.study.datasets[dataset]
        if source.is_downloaded:
            return [f"data/{dataset}/{source.sha256[:12]}/{source.file}"]
        return [source.path] if source.path else []

    def prepared(self, dataset: str) -> str:
        return f"{self.work}/{dataset}/data.{self._key('prepare', self.prepare(dataset))}.npz"

    def matrices(self, dataset: str) -> str:
        key = self._key("sample", self.sample(dataset), Path(self.prepared(dataset)).name)
        return f"{self.work}/{dataset}/matrices.{key}.npz"

    def predictions(self, dataset: str) -> list[str]:
        return [
            f"{self.work}/{dataset}/predictions/{family}.{self._train_key(dataset, family)}.{folds}.npz"
            for family in self.families
            for folds in self.sizes[dataset].fold_ranges
        ]

    def scores(self, dataset: str) -> str:
        key = self._key("score", self.score(dataset), [self._train_key(dataset, f) for f in self.families])
        return f"{self.work}/{dataset}/scores.{key}.zip"

    def matrix_tables(self) -> list[str]:
        return [
            f"{self.results}/matrices/{d}/{model}.csv"
            for d in self.study.datasets
            for model in self._cost_models(d)
        ]

    def standalone(self, step: str) -> str:
        """The tables of a step that uses none of the data sets."""
        return f"{self.work}/{step}.{self._key(step, getattr(self, step)())}.zip"

    def compiled(self) -> str:
        return f"{self.work}/compiled.{self._key('compile')}"

    def stamp(self) -> str:
        """The only one of its kind at a time, so that going back to earlier settings is a change too."""
        return f"{self.work}/run.{fingerprint(json.loads(self.encode(self.record())))}.json"

    # For the rules.

    @staticmethod
    def encode(settings: Settings) -> str:
        return json.dumps(settings, sort_keys=True, default=str)

    def group(self, dataset: str) -> str | None:
        """On a cluster, a small data set's steps are submitted as one job."""
        return "small" if self.sizes[dataset].is_small else None

    def train_megabytes(self, dataset: str, family: str, attempt: int) -> int:
        return self.sizes[dataset].megabytes(
            attempt, forests=family != SHARED or bool(self.study.base_learner)
        )

    def train_minutes(self, dataset: str, family: str, folds: str, attempt: int) -> int:
        first, last = map(int, folds.split("-"))
        per_matrix = sum(METHODS[name].kind == "costs" for name in self.families[SHARED])
        # Anything but our own tree is taken to be ten times slower.
        effort = 10 if family != SHARED else max(per_matrix, 1) * (10 if self.study.base_learner else 1)
        return self.sizes[dataset].minutes(attempt, last - first + 1, effort)

    def _settings(self, *keys: str) -> Settings:
        return {key: getattr(self.study, key) for key in keys}

    def _key(self, step: str, *inputs: object) -> str:
        versions = [self._versions[name] for name in _NUMERICAL]
        return fingerprint(code_fingerprint(f"workflow.steps.{step}"), versions, *inputs)

    def _plugin(self, family: str) -> Plugin | None:
        return self.study.base_learner if family == SHARED else self.study.plugins.get(family)

    def _train_key(self, dataset: str, family: str) -> str:
        settings, plugin = self.train(dataset, family), self._plugin(family)
        code = plugin and _plugin_fingerprint(plugin.module().__name__)
        return self._key("train", settings, code, Path(self.matrices(dataset)).name)

    def _cost_models(self, dataset: str) -> dict[str, Settings]:
        two_classes = self.study.datasets[dataset].may_have_two_classes
        return {
            name: {key: value for key, value in model.items() if key != "datasets"}
            for name, model in self.study.cost_models.items()
            if dataset in model.get("datasets", [dataset]) and (two_classes or name != "minority_ratio")
        }

    def _checksum(self, dataset: str) -> str:
        source = self.study.datasets[dataset]
        found = sha256(source.path) if source.path else source.sha256
        if source.sha256 not in ("", found):
            raise InputError(f"{source.path}: its SHA-256 is {found}, but the config says {source.sha256}.")
        return found


@cache
def _plugin_fingerprint(module_name: str) -> str:
    """The package's version, and the source of the module, of its imports nearby and of our estimators."""
    parts = [str(getattr(sys.modules[module_name.partition(".")[0]], "__version__", ""))]
    if (file := Path(sys.modules[module_name].__file__ or "")).suffix == ".py":
        import_root = file.parents[module_name.count(".") + (file.stem == "__init__")]
        parts += [file_fingerprint(file, root) for root in (file.parent, import_root)]
    return fingerprint(parts, code_fingerprint("estimators.cost_sensitive"))
