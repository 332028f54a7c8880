"""The plan of a study's jobs: each one's settings, and the key that names its file.

A key is a hash of a job's own settings, code and numerical packages. The rules put a job's file under
the keys of the jobs before it. So results made under different settings cannot be mixed, not even by a
job that outlived its run.
"""

import json
import platform
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from costbench.common.errors import InputError
from costbench.common.files import sha256
from costbench.common.user_code import UserCode
from costbench.study.experiments.cost_models import GeneratedCosts
from costbench.study.results.tables import NEEDED_BY, RESULTS_FORMAT, SIMULATED
from costbench.workflow.config.study import read_study
from costbench.workflow.config.types import ANY_DATASET
from costbench.workflow.planning.fingerprint import code_fingerprint, fingerprint
from costbench.workflow.planning.packing import SHARED, Family, Size, families_among, families_of
from costbench.workflow.planning.user_fingerprint import local_sources, user_fingerprint

Settings = dict[str, Any]
ANY_COSTS = "any-costs"  # in place of the costs' key, for a family that is trained without them
VARIED_PARTS = 12  # the jobs of the step `vary_columns`, so that none is long
_NUMERICAL = ("numpy", "numba", "scipy", "scikit-learn")
_READERS = ("pandas", "pyarrow", "python-calamine", "chardet")
_RECORDED = ("costbench", *_NUMERICAL, "pandas", "matplotlib", "seaborn", "snakemake")
_TABLE_STEPS = ("aggregate", "tabulate", "export_matrices", "replace_tables")
_LOG_STEPS = ("measure_log_coverage", "rank_on_logs", "run_experiment")
_MOST_WATCHED_FILES = 300  # They are named on a command line, which has a limit.


def encode(settings: Settings) -> str:
    """Settings as a step takes them on its command line."""
    return json.dumps(settings, sort_keys=True, default=str)


def _names_in(wildcards: Mapping[str, str]) -> list[str]:
    """A job's data set and family, as far as it has them."""
    return [wildcards[name] for name in ("dataset", "family") if name in wildcards]


class Plan:
    """A study's jobs, as the rules need them: their settings, keys, wildcards and sizes."""

    def __init__(self, config: Mapping[str, Any], catalogue: Path | str) -> None:
        self.study = study = read_study(config, catalogue)
        self.results = study.config.results_dir
        self.figures = study.config.figures_dir
        self.work = f"{self.results}/work"
        self.logs = f"{self.results}/logs"
        self.families = {name: families_of(study, name) for name in study.datasets}
        self.sizes = {name: Size.of(source, study) for name, source in study.datasets.items()}
        self._given = dict(config)
        self._versions = {name: metadata.version(name) for name in (*_RECORDED, *_READERS)}
        self._checksums = {name: self._checksums_of(name) for name in (*study.datasets, *study.experiments)}
        self._keys: dict[tuple[str, ...], str] = {}

    # The settings of each step: the arguments of `run` in the module of `steps` that has the same name.

    def download(self, dataset: str) -> Settings:
        return {"source": asdict(self.study.sources[dataset])}

    def prepare(self, dataset: str) -> Settings:
        study = self.study
        return {
            "source": self._source(dataset),
            "splitter": study.splitter(dataset).as_plain(),
            "repeats": study.repeats[dataset],
            "seed": study.config.seed,
        }

    def sample(self, dataset: str) -> Settings:
        cost_models = [(name, source.as_plain()) for name, source in self.study.costs_of(dataset).items()]
        settings = {
            "cost_models": cost_models,
            "side_experiments": self._has_side_experiments,
            "wrong_costs": self._needs_table("wrong_costs"),
        }
        return settings | {"source": self._source(dataset)} | self._config("matrices", "sound_only", "seed")

    def train(self, dataset: str, family: str) -> Settings:
        recipes = self.families[dataset][family].recipes
        settings = {"recipes": [asdict(recipe) for recipe in recipes]} | self._config("seed")
        if recipes[0].built_in:
            settings |= self._config("bags")
        if family == SHARED:
            settings["side_experiments"] = self._has_side_experiments
        return settings

    def score(self, dataset: str) -> Settings:
        study = self.study
        recipes = [recipe for family in self.families[dataset].values() for recipe in family.recipes]
        settings = {
            "recipes": [asdict(recipe) for recipe in recipes],
            "methods": study.methods,
            "baselines": study.baselines(dataset),
            "pairs": study.pairs,
        }
        return settings | self._config("bags")

    def aggregate(self) -> Settings:
        study = self.study
        trained = {name for dataset in study.datasets for name in study.trained(dataset)}
        rows = [
            {
                "method": name,
                "label": method.label,
                "kind": method.recipe.method.kind,
                "compared": name in study.methods,
                "math": method.math,
            }
            for name, method in study.all_methods.items()
            if name in trained
        ]
        names = {"cost_models": list(study.cost_models), "datasets": list(study.datasets)}
        return {"methods": rows, **names}

    def export_matrices(self) -> Settings:
        return {"cost_models": {name: list(self.study.costs_of(name)) for name in self.study.datasets}}

    def synthetic(self) -> Settings:
        sizes = sorted(set(self.study.config.synthetic_sizes))
        return {"synthetic_sizes": sizes} | self._config("synthetic_repeats", "bags", "seed")

    def vary_columns(self) -> Settings:
        return self.synthetic() | {"n_parts": VARIED_PARTS}

    def simulate(self) -> Settings:
        return self._config("simulations", "seed")

    def measure_coverage(self, dataset: str) -> Settings:
        splitter = self.study.splitter(dataset).as_plain()
        splitting = {"splitter": splitter, "repeats": self.study.repeats[dataset]}
        return splitting | self._config("simulations", "bags", "seed")

    def measure_log_coverage(self, dataset: str) -> Settings:
        return self._config("log_rows", "simulations", "folds", "bags", "seed")

    def rank_on_logs(self, dataset: str) -> Settings:
        settings = self._config("log_rows", "ranked_logs", "folds", "bags", "seed")
        return settings | self._log_recipes(self.study.methods)

    def run_experiment(self, dataset: str) -> Settings:
        study = self.study
        entry = study.config.experiments[dataset]
        settings = {"source": self._source(dataset), "splitter": study.splitter(dataset).as_plain()}
        settings |= entry.model_dump(include={"action", "control", "gains"})
        settings |= self._log_recipes(study.experiments[dataset])
        return settings | {"prices": sorted(set(entry.prices))} | self._config("bags", "seed")

    def compile(self) -> Settings:
        return {}

    def record(self) -> Settings:
        study = self.study
        datasets = {
            name: self._checksums[name]
            | {"split": type(study.splitter(name)).__name__, "scores": fingerprint(self.wildcards(name))}
            for name in study.datasets
        }
        # The findings quote these, so they are recorded even where they were left to their defaults.
        quoted = self._config("matrices", "folds", "bags", "synthetic_repeats", "simulations")
        resolved = {"questions": study.contents.questions, "focus_method": study.focus_method}
        resolved |= self._config("train_share", "published_savings", "synthetic", "figure_width")
        config = {"repeats": 1} | quoted | self._given | self._given_numbers() | resolved
        versions = {name: self._versions[name] for name in _RECORDED}
        return {
            "format": RESULTS_FORMAT,
            "config": config,
            "datasets": datasets,
            "versions": {"python": platform.python_version()} | versions,
        }

    # Keys, and the wildcards that hold them.

    def key(self, step: str, *names: str) -> str:
        """The key of a step's job. `names` are the data set and the family, as far as the step has them."""
        if (step, *names) not in self._keys:
            libraries = (*_NUMERICAL, *_READERS) if step in ("prepare", "run_experiment") else _NUMERICAL
            parts = [code_fingerprint(f"workflow.steps.{step}"), [self._versions[n] for n in libraries]]
            parts += map(user_fingerprint, self._user_code(step, *names))
            if step == "score":  # It reads many files, so its own cannot lie under their keys.
                parts += [self.key("train", *names, family) for family in self.families[names[0]]]
            self._keys[step, *names] = fingerprint(parts, encode(getattr(self, step)(*names)))
        return self._keys[step, *names]

    @cached_property
    def run_key(self) -> str:
        """The key of all result tables.

        Only the last run's stamp is kept, so going back to earlier settings counts as a change.
        """
        code = code_fingerprint(*(f"workflow.steps.{step}" for step in _TABLE_STEPS))
        others = [self.key("synthetic"), self.key("vary_columns"), self.key("simulate")]
        others += [job["coverage_key"] for job in self.coverage_wildcards()]
        others += [job["log_key"] for step in _LOG_STEPS for job in self.log_wildcards(step)]
        return fingerprint(encode(self.record()), code, others)

    def wildcards(self, dataset: str) -> dict[str, str]:
        """The wildcards of a data set's files. One that is only an experiment has no keys."""
        source = self.study.sources[dataset]
        steps = ("prepare", "sample", "score") if dataset in self.study.datasets else ()
        keys = {f"{step}_key": self.key(step, dataset) for step in steps}
        return {"dataset": dataset, "checksum": source.sha256[:12], "file": source.file} | keys

    def training_wildcards(self, dataset: str) -> list[dict[str, str]]:
        """The wildcards of each of a data set's training jobs."""
        return [
            self.wildcards(dataset) | self._family_wildcards(dataset, family) | {"folds": folds}
            for family, members in self.families[dataset].items()
            for folds in self.sizes[dataset].fold_ranges(members)
        ]

    def coverage_wildcards(self) -> list[dict[str, str]]:
        """The wildcards of each job that measures the intervals' coverage, if the study asks for that."""
        if not self._needs_table("method_coverage"):
            return []
        return [
            self.wildcards(dataset)
            | {"coverage_key": self.key("measure_coverage", dataset), "size": str(size)}
            for dataset in self.study.datasets
            for size in sorted(set(self.study.config.coverage_sizes))
        ]

    def log_wildcards(self, step: str) -> list[dict[str, str]]:
        """The wildcards of each job of one of the steps on logs, if the study asks for those."""
        if not self._needs_table("log_coverage"):
            return []
        names = self.study.experiments if step == "run_experiment" else self.study.datasets
        return [self.wildcards(name) | {"log_key": self.key(step, name)} for name in names]

    def settings_for(self, step: str, wildcards: Any) -> str:
        """A job's encoded settings. A file whose name holds other keys than the current ones is refused."""
        given = dict(wildcards.items())
        names = _names_in(given)
        current = self.wildcards(given["dataset"])
        if "family" in given:
            current |= self._family_wildcards(*names)
        for own_key in given.keys() & {"coverage_key", "log_key"}:
            current[own_key] = self.key(step, *names)
        if stale := [name for name, value in current.items() if given.get(name, value) != value]:
            raise InputError(
                f"This file of {given['dataset']} is named for other settings or code: its {stale[0]} is "
                f"now {current[stale[0]]}. Did they change while the study ran? Run it again."
            )
        settings = getattr(self, step)(*names)
        if "folds" in given:
            settings["folds"] = given["folds"]
        if "size" in given:
            settings["size"] = int(given["size"])
        sources = [item for code in self._user_code(step, *names) for item in local_sources(code).items()]
        if sources:  # The job checks these before it runs them.
            settings["unchanged"] = dict(sources[:_MOST_WATCHED_FILES])
        return encode(settings)

    def runs_user_code(self, step: str, wildcards: Any) -> bool:
        """Whether a job runs a method or a generator of costs that is not ours."""
        return bool(self._user_code(step, *_names_in(dict(wildcards.items()))))

    def matrix_tables(self) -> list[str]:
        """The files that show each data set's costs."""
        return [
            f"{self.results}/matrices/{dataset}/{model}.csv"
            for dataset in self.study.datasets
            for model in self.study.costs_of(dataset)
        ]

    def family(self, wildcards: Any) -> Family:
        """The family that a training job's wildcards name."""
        return self.families[wildcards["dataset"]][wildcards["family"]]

    def group(self, dataset: str) -> str | None:
        """On a cluster, a small data set's steps are submitted as one job."""
        return "small" if self.sizes[dataset].can_be_grouped(self.families[dataset].values()) else None

    @property
    def needs_simulations(self) -> bool:
        """Whether one of the study's questions reads the tables of the step `simulate`."""
        return any(map(self._needs_table, SIMULATED))

    def _needs_table(self, name: str) -> bool:
        return not NEEDED_BY[name].isdisjoint(self.study.contents.questions)

    @property
    def _has_side_experiments(self) -> bool:
        return "methods" in self.study.contents.questions

    def _family_wildcards(self, dataset: str, family: str) -> dict[str, str]:
        costs_key = self.key("sample", dataset) if self.families[dataset][family].needs_costs else ANY_COSTS
        return {"family": family, "costs_key": costs_key, "train_key": self.key("train", dataset, family)}

    def _log_families(self, methods: list[str]) -> list[Family]:
        """On a log, the constant is not trained: it is the single action that looks best."""
        return list(families_among(self.study, (name for name in methods if name != "constant")).values())

    def _log_recipes(self, methods: list[str]) -> Settings:
        return {"families": [list(map(asdict, family.recipes)) for family in self._log_families(methods)]}

    def _user_code(self, step: str, *names: str) -> list[UserCode]:
        """What a job runs of the user's own."""
        if step == "train":
            plugin = self.families[names[0]][names[1]].plugin
            return [plugin] if plugin else []
        if step in ("rank_on_logs", "run_experiment"):
            methods = self.study.methods if step == "rank_on_logs" else self.study.experiments[names[0]]
            return [family.plugin for family in self._log_families(methods) if family.plugin]
        sources = self.study.costs_of(*names).values() if step == "sample" else ()
        return [source.code for source in sources if isinstance(source, GeneratedCosts)]

    def _source(self, dataset: str) -> Settings:
        """A data set's source and checksums, without the estimate of its rows, which changes no result."""
        return asdict(self.study.sources[dataset]) | self._checksums[dataset] | {"rows": 0}

    def _config(self, *keys: str) -> Settings:
        return {key: getattr(self.study.config, key) for key in keys}

    def _given_numbers(self) -> Settings:
        """The given counts as they were read, since one such as 1e3 arrives as text."""
        config = self.study.config
        read = {key: getattr(config, key) for key in self._given}
        numbers: Settings = {key: value for key, value in read.items() if isinstance(value, int)}
        if "repeats" in read:
            is_by_dataset = isinstance(self._given["repeats"], dict)
            numbers["repeats"] = config.repeats if is_by_dataset else config.repeats[ANY_DATASET]
        return numbers

    def _checksums_of(self, dataset: str) -> dict[str, str]:
        source = self.study.sources[dataset]
        found = sha256(source.path) if source.path else source.sha256
        if source.sha256 not in ("", found):
            raise InputError(f"{source.path}: its SHA-256 is {found}, but the config says {source.sha256}.")
        return {"sha256": found} | ({"test_sha256": sha256(source.test_path)} if source.test_path else {})
