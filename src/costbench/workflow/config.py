"""The keys of a study's config, with their types and defaults. docs/reference/config.md explains them."""

import re
from typing import Annotated, Any, Self
from urllib.parse import urlparse

from pydantic import BeforeValidator, Field, model_validator

from costbench.errors import InputError
from costbench.study.plugins import DECLARED_FEATURES, Plugin
from costbench.study.questions import PAPER_QUESTIONS
from costbench.workflow.config_types import (
    KEYED,
    LISTED,
    DecimalMark,
    Folder,
    Range,
    Section,
    Text,
    Texts,
    one_of,
    whole,
)

ANY_DATASET = "default"  # the key for all other data sets, where a value may differ by data set
_BY_DATASET = BeforeValidator(lambda value: value if isinstance(value, dict) else {ANY_DATASET: value})
_NAME_ALONE = BeforeValidator(lambda value: {"estimator": value} if isinstance(value, str) else value)


def _none_for(word: str) -> BeforeValidator:
    return BeforeValidator(lambda value: None if value == word else value)


class DatasetEntry(Section):
    """An entry of `custom_datasets`."""

    target: Text
    path: Text = ""
    url: Text = ""
    sha256: Text = ""
    drop: Texts = []
    nominal: Texts = []
    header: Texts = []
    group: Text | None = None
    decimal: DecimalMark | None = None
    rows: Annotated[int, whole(0, 10**8)] = 0

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.path) == bool(self.url):
            raise InputError("give either a path or a url.")
        if (self.url or self.sha256) and not re.fullmatch(r"[0-9a-fA-F]{64}", self.sha256):
            raise InputError("sha256 must be the file's checksum, in 64 hexadecimal digits. A url needs one.")
        if self.url and urlparse(self.url).scheme not in ("http", "https", "ftp"):
            raise InputError(f"the url {self.url!r} must start with https://, http:// or ftp://.")
        return self


class CostModelEntry(Section):
    """An entry of `custom_cost_models`: costs that are stated in a file, or ranges to draw from."""

    file: Annotated[dict[str, Text], KEYED, _BY_DATASET] = {}
    rows: Text | None = None
    classes: Texts = []
    decimal: DecimalMark | None = None
    datasets: Texts | None = None
    limits: Annotated[dict[str, Any], KEYED] = {}
    off_diagonal: Range | None = None
    diagonal: Range = (0, 0)
    prior_ratio: bool = False

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        of_ranges = {"off_diagonal", "diagonal", "prior_ratio"}
        if not (self.file or self.off_diagonal):
            raise InputError("give either a file, or the range off_diagonal.")
        misplaced = self.model_fields_set & of_ranges if self.file else self.model_fields_set - of_ranges
        if misplaced:
            raise InputError(
                f"the key {min(misplaced)!r} does not go with {'a file' if self.file else 'ranges'}."
            )
        return self


class LearnerEntry(Section):
    """A `base_learner` of the user's own."""

    estimator: Text
    params: Annotated[dict[str, Any], KEYED] = {}
    input: Annotated[str, one_of("input", "numeric", "frame")] = "numeric"

    def as_plugin(self) -> Plugin:
        return Plugin(self.estimator, self.params, takes_frame=self.input == "frame")


class MethodEntry(LearnerEntry):
    """An entry of `custom_methods`."""

    kind: Annotated[str, one_of("kind", "probabilities", "costs")] = "probabilities"
    label: Text = ""
    honours: Annotated[list[Annotated[str, one_of("kind of cost", *DECLARED_FEATURES)]], LISTED] = []

    def as_plugin(self) -> Plugin:
        label = " ".join(self.label.split())[:40]
        return Plugin(
            self.estimator, self.params, self.kind == "costs", self.input == "frame", label, self.honours
        )


class Config(Section):
    """A whole config. A new key needs a default here, since the configs of earlier releases lack it."""

    datasets: Texts
    methods: Texts
    cost_models: Texts
    questions: Texts = PAPER_QUESTIONS
    matrices: Annotated[int, whole(1, 1_000_000)] = 100
    sound_only: bool = False
    folds: Annotated[int, whole(2, 1_000)] = 10
    train_share: Annotated[float, Field(ge=0.01, le=0.99)] | None = None
    repeats: Annotated[dict[str, Annotated[int, whole(1, 1_000)]], KEYED, _BY_DATASET] = {ANY_DATASET: 1}
    bags: Annotated[int, whole(1, 10_000)] = 50
    seed: Annotated[int, whole(0, 2**63)] = 2000
    base_learner: Annotated[LearnerEntry | None, _NAME_ALONE, _none_for("c45")] = None
    pairs: Annotated[
        list[Texts], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
    ] = [
        ["bagcost", "metacost"],
        ["bagcost", "c45"],
        ["bagcost", "constant"],
    ]
    bootstrap_draws: Annotated[int, whole(100, 10_000)] = 1000  # Released configs have it; nothing reads it.
    synthetic_sizes: Annotated[list[Annotated[int, whole(10, 10**6)]], Field(min_length=1), LISTED] = [
        50,
        200,
        800,
        3200,
    ]
    synthetic_repeats: Annotated[int, whole(1, 1_000)] = 10
    simulations: Annotated[int, whole(10, 1_000_000)] = 500
    coverage_sizes: Annotated[list[Annotated[int, whole(20, 10**5)]], Field(min_length=1), LISTED] = [
        150,
        500,
    ]
    published_savings: Annotated[dict[str, Annotated[dict[str, float], KEYED]], KEYED] = {}
    folds_per_job: Annotated[Annotated[int, whole(1, 10**6)] | None, _none_for("auto")] = None
    results_dir: Folder = "results"
    figures_dir: Folder = "figures"
    custom_datasets: Annotated[dict[str, DatasetEntry], KEYED] = {}
    custom_cost_models: Annotated[dict[str, CostModelEntry], KEYED] = {}
    custom_methods: Annotated[dict[str, Annotated[MethodEntry, _NAME_ALONE]], KEYED] = {}
