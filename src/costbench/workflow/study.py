"""A study: a config whose names are resolved to data sets, costs and methods, and checked before any job."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlparse

from costbench.costs.arrays import CostFeature
from costbench.costs.limits import read_limits
from costbench.costs.matrix import CostMatrix
from costbench.costs.models import (
    PUBLISHED,
    RANDOM_MODELS,
    CostSource,
    MinorityRatio,
    RandomCosts,
    StatedCosts,
)
from costbench.data.catalogue import Source, read_catalogue
from costbench.data.text import check_file
from costbench.errors import InputError
from costbench.learning.splits import HoldOut, KFold, Splitter
from costbench.methods.built_in import METHODS
from costbench.methods.contracts import Method
from costbench.study.plugins import Plugin
from costbench.study.questions import QUESTIONS
from costbench.workflow.config import ANY_DATASET, Config, CostModelEntry, DatasetEntry
from costbench.workflow.config_types import at, check_choice

CostModel = Mapping[str, CostSource]  # by the data sets that it applies to


@dataclass(frozen=True)
class Study:
    """Everything is in a fixed order, so that the order in a config changes no table."""

    config: Config
    datasets: dict[str, Source]
    cost_models: dict[str, CostModel]
    methods: dict[str, Method]  # those that are compared
    plugins: dict[str, Plugin]  # of those methods
    base_learner: Plugin | None
    pairs: list[tuple[str, str]]
    questions: list[str]

    @property
    def splitter(self) -> Splitter:
        share = self.config.train_share
        return KFold(self.config.folds) if share is None else HoldOut(share)

    def repeats(self, dataset: str) -> int:
        return self.config.repeats.get(dataset, self.config.repeats.get(ANY_DATASET, 1))

    def costs_of(self, dataset: str) -> dict[str, CostSource]:
        """The cost models that apply to a data set."""
        return {name: model[dataset] for name, model in self.cost_models.items() if dataset in model}

    def baselines(self, dataset: str) -> list[str]:
        """The methods that results are read against, which are trained whether or not they are compared."""
        features = {feature for source in self.costs_of(dataset).values() for feature in source.features}
        names = ["constant", *(["costs_only"] if CostFeature.BY_ROW in features else []), "c45"]
        return [name for name in names if not METHODS[name].objection(features)]


def read_study(given: Mapping[str, Any], catalogue: Path | str) -> Study:
    """Raises InputError, which names the place in the config."""
    with at():
        config = Config.model_validate(dict(given))
    sources = _sources(config, catalogue)
    cost_models = _cost_models(config, sources)
    plugins = _plugins(config)
    methods = METHODS | {name: plugin.as_method(name) for name, plugin in plugins.items()}
    chosen_methods = _chosen(config, "methods", "method", methods)
    plugins = {name: plugin for name, plugin in plugins.items() if name in chosen_methods}
    for name, plugin in plugins.items():
        with at("custom_methods", name):
            if [method.label for method in methods.values()].count(methods[name].label) > 1:
                raise InputError("another method has that label, so figures could not tell them apart.")
            plugin.check(is_method=True)
    base_learner = config.base_learner.as_plugin() if config.base_learner else None
    if base_learner:
        with at("base_learner"):
            base_learner.check(is_method=False)
    with at("repeats"):
        for name in config.repeats:
            check_choice(name, "data set", [ANY_DATASET, *sources])

    study = Study(
        config,
        datasets=_chosen(config, "datasets", "data set", dict(sorted(sources.items()))),
        cost_models=_chosen(config, "cost_models", "cost model", cost_models),
        methods=chosen_methods,
        plugins=plugins,
        base_learner=base_learner,
        pairs=_pairs(config, list(chosen_methods), list(methods)),
        questions=list(_chosen(config, "questions", "question", QUESTIONS)),
    )
    _check_costs(study)
    return study


def _chosen(config: Config, key: str, kind: str, known: Mapping[str, Any]) -> dict[str, Any]:
    with at(key):
        names = {check_choice(name, kind, known) for name in getattr(config, key)}
        if not names:
            raise InputError(f"list at least one {kind}.")
    return {name: value for name, value in known.items() if name in names}


def _check_new_name(name: str, taken: Iterable[str]) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,39}", name, re.ASCII):
        raise InputError("a name is part of file names: use at most 40 letters, digits, _ and -.")
    if name.lower() in {other.lower() for other in taken}:
        raise InputError("that name is taken. Choose another.")


def _sources(config: Config, catalogue: Path | str) -> dict[str, Source]:
    sources = read_catalogue(catalogue)
    for name, entry in sorted(config.custom_datasets.items()):
        with at("custom_datasets", name):
            _check_new_name(name, sources)
            sources[name] = _source(name, entry)
    return sources


def _source(name: str, entry: DatasetEntry) -> Source:
    if entry.path:
        check_file(Path(entry.path))
    last_part = PurePosixPath(urlparse(entry.url).path).name.strip(".")
    file = re.sub(r"[^\w.-]", "_", last_part) or f"{name}.csv"
    return Source(name, file=file, sha256=entry.sha256.lower(), **entry.model_dump(exclude={"sha256"}))


def _cost_models(config: Config, sources: Mapping[str, Source]) -> dict[str, CostModel]:
    models: dict[str, CostModel] = {
        name: dict.fromkeys(sources, model) for name, model in RANDOM_MODELS.items()
    }
    models["minority_ratio"] = {
        name: MinorityRatio() for name, s in sources.items() if s.may_have_two_classes
    }
    models["published"] = {name: StatedCosts(matrix.as_plain()) for name, matrix in PUBLISHED.items()}
    for name, entry in sorted(config.custom_cost_models.items()):
        with at("custom_cost_models", name):
            _check_new_name(name, models)
            models[name] = _cost_model(entry, list(sources))
    return models


def _cost_model(entry: CostModelEntry, datasets: list[str]) -> CostModel:
    if entry.off_diagonal:
        return dict.fromkeys(datasets, RandomCosts(entry.off_diagonal, entry.diagonal, entry.prior_ratio))
    stated = {}
    for dataset, file in entry.file.items():
        check_choice(dataset, "data set", [ANY_DATASET, *datasets])
        matrix = CostMatrix.read(file, rows=entry.rows, classes=entry.classes, decimal=entry.decimal)
        limits = read_limits(entry.limits, matrix.actions)
        stated[dataset] = StatedCosts(
            matrix.as_plain(), {action: str(limit) for action, limit in limits.items()}
        )
    applies_to = (
        datasets
        if entry.datasets is None
        else [check_choice(n, "data set", datasets) for n in entry.datasets]
    )
    return {name: costs for name in applies_to if (costs := stated.get(name, stated.get(ANY_DATASET)))}


def _plugins(config: Config) -> dict[str, Plugin]:
    plugins: dict[str, Plugin] = {}
    for name, entry in sorted(config.custom_methods.items()):
        with at("custom_methods", name):
            _check_new_name(name, [*METHODS, *plugins])
        plugins[name] = entry.as_plugin()
    return plugins


def _pairs(config: Config, methods: list[str], known: list[str]) -> list[tuple[str, str]]:
    """The listed pairs that the study has, and then one for every method that is in none."""
    pairs = []
    with at("pairs"):
        for pair in config.pairs:
            names = [check_choice(name, "method", known) for name in pair]
            if len(set(names)) != 2 or len(names) != 2:
                raise InputError(f"a pair is two different methods, not {pair!r}.")
            if set(names) <= set(methods):
                pairs.append((names[0], names[1]))
    reference = "bagcost" if "bagcost" in methods else methods[0]
    paired = {reference, *(name for pair in pairs for name in pair)}
    return list(dict.fromkeys(pairs)) + [(name, reference) for name in methods if name not in paired]


def _check_costs(study: Study) -> None:
    used = [(name, source) for dataset in study.datasets for name, source in study.costs_of(dataset).items()]
    with at("cost_models"):
        if not used:
            raise InputError("none of them applies to any of the data sets.")
    with at("questions"):
        if "real_costs" in study.questions and not any(isinstance(source, StatedCosts) for _, source in used):
            raise InputError("real_costs needs a cost model that is stated in a file.")
    with at("methods"):
        for name, source in used:
            features = source.features
            for method in study.methods.values():
                if objection := method.objection(features):
                    raise InputError(f"{objection}, which the cost model {name} has.")
