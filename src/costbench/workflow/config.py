"""A study's settings, checked in full before any job starts."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from costbench.costs.sampling import PUBLISHED, RANDOM_MODELS
from costbench.data.catalogue import Source, read_catalogue
from costbench.errors import InputError
from costbench.experiment.methods import METHODS
from costbench.experiment.plugins import Plugin
from costbench.workflow.checks import at, choice, flag, mapping, new_name, selection, texts, whole
from costbench.workflow.custom import read_cost_model, read_dataset, read_plugin

Item = TypeVar("Item")
_RANGES = {
    "matrices": (1, 1_000_000),
    "folds": (2, 1_000),
    "repeats": (1, 1_000),
    "bags": (1, 10_000),
    "seed": (0, 2**63),
    "bootstrap_draws": (100, 10_000),
    "synthetic_repeats": (1, 1_000),
    "simulations": (10, 1_000_000),
}
_KEYS = [
    *_RANGES,
    *("datasets", "methods", "cost_models", "pairs", "sound_only", "base_learner", "folds_per_job"),
    *(
        "custom_datasets",
        "custom_methods",
        "custom_cost_models",
        "synthetic_sizes",
        "results_dir",
        "figures_dir",
    ),
]


@dataclass(frozen=True)
class Study:
    datasets: dict[str, Source]
    methods: list[str]
    plugins: dict[str, Plugin]
    cost_models: dict[str, dict[str, Any]]
    pairs: list[tuple[str, str]]
    base_learner: Plugin | None
    sound_only: bool
    folds_per_job: int | None
    synthetic_sizes: list[int]
    results_dir: str
    figures_dir: str
    matrices: int
    folds: int
    repeats: int
    bags: int
    seed: int
    bootstrap_draws: int
    synthetic_repeats: int
    simulations: int


def read_study(config: Mapping[str, Any], catalogue: Path | str) -> Study:
    with at("config"):
        given = mapping(dict(config), _KEYS, required=[key for key in _KEYS if not key.startswith("custom_")])

    def read(key: str, reader: Callable[..., Item], *arguments: Any) -> Item:
        with at(f"config, {key}"):
            return reader(given.get(key), *arguments)

    def extend(key: str, known: Mapping[str, Any], reader: Callable[[str, Any], Item]) -> dict[str, Item]:
        added: dict[str, Item] = {}
        for name, value in sorted(read(key, mapping).items()):
            with at(f"config, {key}, {name}"):
                added[name] = reader(new_name(name, [*known, *added]), value)
        return added

    sources = read_catalogue(catalogue)
    sources |= extend("custom_datasets", sources, read_dataset)
    models: dict[str, dict[str, Any]] = {
        name: {"random": asdict(model)} for name, model in RANDOM_MODELS.items()
    }
    models |= {"minority_ratio": {}, "published": {"datasets": list(PUBLISHED)}}
    models |= extend("custom_cost_models", models, lambda _, value: read_cost_model(value, list(sources)))
    plugins = extend("custom_methods", METHODS, lambda _, value: read_plugin(value, is_method=True))

    methods = read("methods", selection, "method", [*METHODS, *plugins])
    labels = [method.label for method in METHODS.values()] + [p.label or n for n, p in plugins.items()]
    for name in sorted(plugins.keys() & methods):
        with at(f"config, custom_methods, {name}"):
            if labels.count(plugins[name].label or name) > 1:
                raise InputError("another method has that label, so figures could not tell them apart.")
            plugins[name].check(needs_probabilities=plugins[name].kind == "probabilities")
    return Study(
        datasets={name: sources[name] for name in read("datasets", selection, "data set", sorted(sources))},
        methods=methods,
        plugins={name: plugins[name] for name in methods if name in plugins},
        cost_models={name: models[name] for name in read("cost_models", selection, "cost model", models)},
        pairs=read("pairs", _pairs, methods, [*METHODS, *plugins]),
        base_learner=read("base_learner", _base_learner),
        sound_only=read("sound_only", flag),
        folds_per_job=read(
            "folds_per_job", lambda value: None if value == "auto" else whole(value, 1, 10**6)
        ),
        synthetic_sizes=read("synthetic_sizes", _sizes),
        results_dir=read("results_dir", _folder),
        figures_dir=read("figures_dir", _folder),
        **{key: read(key, whole, *limits) for key, limits in _RANGES.items()},
    )


def _pairs(value: Any, methods: list[str], known: list[str]) -> list[tuple[str, str]]:
    """The listed pairs that the study has, and then one for every method that is in none."""
    pairs = []
    for pair in value if isinstance(value, list) else [value]:
        names = [choice(name, "method", known) for name in texts(pair)]
        if len(set(names)) != 2 or len(names) != 2:
            raise InputError(f"a pair is two different methods, not {pair!r}.")
        if set(names) <= set(methods):
            pairs.append((names[0], names[1]))
    reference = "bagcost" if "bagcost" in methods else methods[0]
    paired = {reference, *(name for pair in pairs for name in pair)}
    return list(dict.fromkeys(pairs)) + [(name, reference) for name in methods if name not in paired]


def _base_learner(value: Any) -> Plugin | None:
    if value == "c45":
        return None
    plugin = read_plugin(value, is_method=False)
    plugin.check(needs_probabilities=False)
    return plugin


def _sizes(value: Any) -> list[int]:
    return sorted({whole(size, 10, 10**6) for size in texts(value) or [""]})


def _folder(value: Any) -> str:
    if not str(value).strip() or set(str(value)) & set("{}") or str(value).startswith("-"):
        raise InputError(f"expected a folder name without braces or a leading dash, not {value!r}.")
    return str(Path(str(value)))
