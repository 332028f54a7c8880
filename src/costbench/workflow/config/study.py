"""A study: a config whose names are resolved to data sets, costs and methods, and checked before any job."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from costbench.common.errors import InputError, check_choice, listing
from costbench.costs.arrays import CostFeature
from costbench.data.catalogue import Source, read_catalogue
from costbench.learners.base_learners import BASE_LEARNERS
from costbench.methods.built_in import METHODS
from costbench.problems.splits import Splitter
from costbench.study.experiments.cost_models import (
    PUBLISHED,
    RANDOM_MODELS,
    CostSource,
    GeneratedCosts,
    MinorityRatio,
    StatedCosts,
)
from costbench.study.experiments.recipes import Recipe
from costbench.study.findings.contents import QUESTIONS, Contents
from costbench.workflow.config.cost_entries import CostModel
from costbench.workflow.config.dataset_entries import splitter_for
from costbench.workflow.config.method_entries import StudyMethod, recipe_on
from costbench.workflow.config.schema import DEFAULT_PAIRS, Config
from costbench.workflow.config.types import ANY_DATASET, at, check_new_name

Item = TypeVar("Item")


@dataclass(frozen=True)
class Study:
    """Everything is in a fixed order, so that the order in a config changes no table."""

    config: Config
    datasets: dict[str, Source]
    repeats: dict[str, int]  # by data set
    cost_models: dict[str, CostModel]
    all_methods: dict[str, StudyMethod]  # all that the config could name
    methods: list[str]  # those that are compared
    focus_method: str | None
    pairs: list[tuple[str, str]]
    contents: Contents
    sources: dict[str, Source]  # all that the config could name
    experiments: dict[str, list[str]]  # the methods of each, if the study asks the question `logged`

    def splitter(self, dataset: str) -> Splitter:
        return splitter_for(self.sources[dataset], self.config.folds, self.config.train_share)

    def costs_of(self, dataset: str) -> dict[str, CostSource]:
        """The cost models that apply to a data set."""
        return {name: model[dataset] for name, model in self.cost_models.items() if dataset in model}

    def baselines(self, dataset: str) -> list[str]:
        """The methods that results are read against, which are trained whether or not they are compared."""
        features = {feature for source in self.costs_of(dataset).values() for feature in source.features}
        names = ["constant", *(["costs_only"] if CostFeature.BY_ROW in features else []), "c45"]
        return [name for name in names if not METHODS[name].objection(features)]

    def trained(self, dataset: str) -> list[str]:
        """All methods that are trained on a data set."""
        wanted = {*self.methods, *self.baselines(dataset)}
        if "bagcost" in wanted:
            wanted.add("bagcost_hard")  # The question about votes needs its scores.
        return [name for name in self.all_methods if name in wanted]


class _Names(dict[str, list[str]]):
    """By each name that a config may use, what it stands for: itself, or the members of a grid or a glob."""

    def add(self, name: str, members: list[str]) -> None:
        check_new_name(name, self)
        spellings = Counter(other.lower() for other in [*self, *members])
        if taken := [member for member in members if spellings[member.lower()] > 1]:
            raise InputError(f"two of the study's names would be {taken[0]!r}. Change one.")
        self.update({member: [member] for member in members} | {name: members})

    def of(self, name: str, kind: str) -> list[str]:
        return self[check_choice(name, kind, self)]


def read_study(given: Mapping[str, Any], catalogue: Path | str) -> Study:
    """Raises InputError, which names the place in the config."""
    with at():
        config = Config.model_validate(dict(given))
    sources, dataset_names = _sources(config, catalogue)
    cost_models = _cost_models(config, sources, dataset_names)
    all_methods, method_names = _all_methods(config)
    methods = list(_chosen(config, "methods", "method", all_methods, method_names))
    focus_method = _focus_method(config, methods, method_names)
    questions = list(_chosen(config, "questions", "question", QUESTIONS)) if config.questions else []
    study = Study(
        config,
        datasets=_chosen(config, "datasets", "data set", dict(sorted(sources.items())), dataset_names),
        repeats=_repeats(config, dataset_names),
        cost_models=_chosen(config, "cost_models", "cost model", cost_models),
        all_methods=all_methods,
        methods=methods,
        focus_method=focus_method,
        pairs=_pairs(config, methods, focus_method, method_names),
        contents=Contents(questions, config.synthetic, has_focus=bool(focus_method)),
        sources=sources,
        experiments=_experiments(config, sources, method_names) if "logged" in questions else {},
    )
    _check_methods(study, method_names)
    _check_costs(study)
    if "logged" in questions:
        _check_log_methods(study)
    return study


def _plain_names(known: Mapping[str, Any]) -> _Names:
    return _Names({name: [name] for name in known})


def _chosen(
    config: Config, key: str, kind: str, known: Mapping[str, Item], names: _Names | None = None
) -> dict[str, Item]:
    names = names or _plain_names(known)
    with at(key):
        chosen = {member for name in getattr(config, key) for member in names.of(name, kind)}
        if not chosen:
            raise InputError(f"list at least one {kind}.")
    return {name: value for name, value in known.items() if name in chosen}


def _sources(config: Config, catalogue: Path | str) -> tuple[dict[str, Source], _Names]:
    sources = read_catalogue(catalogue)
    names = _plain_names(sources)
    for name, entry in sorted(config.custom_datasets.items()):
        with at("custom_datasets", name):
            check_new_name(name, names)
            found = entry.sources(name)
            names.add(name, [source.name for source in found])
        sources |= {source.name: source for source in found}
    return sources, names


def _repeats(config: Config, names: _Names) -> dict[str, int]:
    repeats = dict.fromkeys(names, config.repeats.get(ANY_DATASET, 1))
    with at("repeats"):
        for name in sorted(config.repeats.keys() - {ANY_DATASET}):  # A glob's name sorts before its members'.
            repeats |= dict.fromkeys(names.of(name, "data set"), config.repeats[name])
    return repeats


def _cost_models(config: Config, sources: Mapping[str, Source], names: _Names) -> dict[str, CostModel]:
    models: dict[str, CostModel] = {
        name: dict.fromkeys(sources, model) for name, model in RANDOM_MODELS.items()
    }
    models["minority_ratio"] = {
        name: MinorityRatio() for name, s in sources.items() if s.may_have_two_classes
    }
    models["published"] = {name: StatedCosts(matrix.as_plain()) for name, matrix in PUBLISHED.items()}
    for name, entry in sorted(config.custom_cost_models.items()):
        with at("custom_cost_models", name):
            check_new_name(name, models)
            models[name] = entry.cost_model(names)
    return models


# A released config may have given these names to methods of its own, which then stand in their place.
_LATER_METHODS = {"rules", "cost_boosting", "tuned_threshold", "adamec", "adac2", "cost_logistic"}


def _all_methods(config: Config) -> tuple[dict[str, StudyMethod], _Names]:
    learner = config.base_learner
    learner_label = BASE_LEARNERS[learner].label if isinstance(learner, str) else "Base learner"
    all_methods = {}
    for name, method in METHODS.items():
        recipe = recipe_on(learner, name, name) if method.uses_base_learner else Recipe(name, name)
        # The method c45 is the base learner alone, whichever that is.
        all_methods[name] = StudyMethod(recipe, learner_label if name == "c45" else method.label)
    for name in _LATER_METHODS & {name.lower() for name in config.custom_methods}:
        del all_methods[name]
    names = _plain_names(all_methods)
    for name, entry in sorted(config.custom_methods.items()):
        with at("custom_methods", name):
            found = entry.methods(name, learner)
            names.add(name, [method.recipe.name for method in found])
        all_methods |= {method.recipe.name: method for method in found}
    return all_methods, names


def _focus_method(config: Config, methods: list[str], names: _Names) -> str | None:
    if config.focus_method is None:
        return None
    with at("focus_method"):
        focus, *others = members = names.of(config.focus_method, "method")
        if others:
            raise InputError(f"{config.focus_method} is a grid. Name one of its methods: {listing(members)}.")
        if focus not in methods:
            raise InputError(f"{focus} is not among the study's methods. Add it to them.")
        if len(methods) == 1:
            raise InputError(f"{focus} is the study's only method, so there is none to compare it with.")
    return focus


def _pairs(config: Config, methods: list[str], focus: str | None, names: _Names) -> list[tuple[str, str]]:
    """The focus against all others, the listed pairs that the study has, and one for any method in none."""
    others = set(methods) - {focus}
    pairs = [(focus, other) for other in methods if other in others] if focus else []
    with at("pairs"):
        for pair in [] if focus and config.pairs == DEFAULT_PAIRS else config.pairs:
            sides = [names.of(name, "method") for name in pair]
            if len(set(pair)) != 2 or len(pair) != 2:
                raise InputError(f"a pair is two different methods, not {pair!r}.")
            pairs += [(a, b) for a in sides[0] for b in sides[1] if a != b and {a, b} <= others]
    reference = "bagcost" if "bagcost" in methods else methods[0]
    paired = {reference, *(name for pair in pairs for name in pair)}
    return list(dict.fromkeys(pairs)) + [(name, reference) for name in methods if name not in paired]


def _experiments(config: Config, sources: Mapping[str, Source], names: _Names) -> dict[str, list[str]]:
    methods = {}
    for name, entry in sorted(config.experiments.items()):
        with at("experiments", name):
            check_choice(name, "data set", sources)
            methods[name] = sorted({member for own in entry.methods for member in names.of(own, "method")})
    return methods


def _check_log_methods(study: Study) -> None:
    from costbench.study.experiments.logs.contenders import forms_of  # It is slow to import.

    able = [name for name, method in study.all_methods.items() if forms_of(method.recipe, n_actions=2)]
    by_place: dict[tuple[str, ...], list[str]] = {("methods",): study.methods}
    by_place |= {("experiments", name, "methods"): own for name, own in study.experiments.items()}
    for place, methods in by_place.items():
        with at(*place):
            if unable := [name for name in methods if name not in able]:
                raise InputError(
                    f"{listing(unable)} cannot learn from a log, which takes the probabilities of the "
                    f"outcomes. These can: {listing(able, len(able))}."
                )
            if not set(methods) - {"constant"}:
                raise InputError("the question logged needs a method besides constant.")


def _check_methods(study: Study, names: _Names) -> None:
    # A released config may also have given a later method's label to one of its own.
    shown = {*(METHODS.keys() - _LATER_METHODS), *study.methods}
    labels = Counter(study.all_methods[name].label for name in shown)
    for name in study.config.custom_methods:
        with at("custom_methods", name):
            for method in (study.all_methods[member] for member in names[name] if member in study.methods):
                if labels[method.label] > 1:
                    raise InputError("another method has that label, so figures could not tell them apart.")
                if plugin := method.recipe.plugin:
                    plugin.check(is_method=not method.recipe.built_in)
    if not isinstance(study.config.base_learner, str):
        with at("base_learner"):
            study.config.base_learner.as_plugin().check(is_method=False)


def _check_costs(study: Study) -> None:
    used = [(name, source) for dataset in study.datasets for name, source in study.costs_of(dataset).items()]
    with at("cost_models"):
        if not used:
            raise InputError("none of them applies to any of the data sets.")
    for name, source in dict(used).items():
        if isinstance(source, GeneratedCosts):
            with at("custom_cost_models", name):
                source.check()
    with at("questions"):
        is_stated = any(isinstance(source, StatedCosts) for _, source in used)
        if "real_costs" in study.contents.questions and not is_stated:
            raise InputError("real_costs needs a cost model that is stated in a file.")
    methods = [study.all_methods[name].recipe.method for name in study.methods]
    with at("methods"):
        for name, source in used:
            features = source.features
            for method in methods:
                if objection := method.objection(features):
                    raise InputError(f"{objection}, which the cost model {name} has.")
