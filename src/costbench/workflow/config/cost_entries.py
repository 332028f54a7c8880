"""The entries of `custom_cost_models`, and the cost models that they stand for."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Self

from pydantic import model_validator

from costbench.common.errors import InputError, check_choice
from costbench.common.user_code import UserCode
from costbench.costs.limits import read_limits
from costbench.costs.matrix import CostMatrix
from costbench.study.experiments.cost_models import CostSource, GeneratedCosts, RandomCosts, StatedCosts
from costbench.study.experiments.generators import GENERATORS
from costbench.workflow.config.types import (
    ANY_DATASET,
    BY_DATASET,
    KEYED,
    DecimalMark,
    Limits,
    Params,
    Range,
    Section,
    Text,
    Texts,
)

CostModel = Mapping[str, CostSource]  # by the data sets that it applies to
# By the key that gives an entry its kind: the kind's name in a message, and its other keys.
_KINDS = {
    "file": ("a file", {"rows", "classes", "decimal", "limits"}),
    "generator": ("a generator", {"params", "depends_on"}),
    "off_diagonal": ("ranges", {"diagonal", "prior_ratio"}),
}


class CostModelEntry(Section):
    """An entry of `custom_cost_models`: costs that are stated in a file, a generator, or ranges."""

    datasets: Texts | None = None
    file: Annotated[dict[str, Text], KEYED, BY_DATASET] = {}
    rows: Text | None = None
    classes: Texts = []
    decimal: DecimalMark | None = None
    limits: Limits = {}
    generator: Text = ""
    params: Params = {}
    depends_on: Texts = []
    off_diagonal: Range | None = None
    diagonal: Range = (0, 0)
    prior_ratio: bool = False

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kind = next((key for key in _KINDS if getattr(self, key)), None)
        if kind is None:
            raise InputError("give either a file, a generator, or the range off_diagonal.")
        name, keys = _KINDS[kind]
        if misplaced := self.model_fields_set - {kind, "datasets", *keys}:
            raise InputError(f"the key {min(misplaced)!r} does not go with {name}.")
        return self

    def cost_model(self, datasets: Mapping[str, list[str]]) -> CostModel:
        """`datasets` has each name that a config may use, with the data sets that it stands for."""
        by_name = self._sources(list(datasets))
        by_dataset = {each: costs for name, costs in by_name.items() for each in datasets.get(name, ())}
        named = datasets if self.datasets is None else self.datasets
        applies_to = [each for name in named for each in datasets[check_choice(name, "data set", datasets)]]
        return {
            name: costs for name in applies_to if (costs := by_dataset.get(name, by_name.get(ANY_DATASET)))
        }

    def _sources(self, datasets: list[str]) -> dict[str, CostSource]:
        if self.off_diagonal:
            return {ANY_DATASET: RandomCosts(self.off_diagonal, self.diagonal, self.prior_ratio)}
        if self.generator:
            return {ANY_DATASET: self._generated()}
        names = [ANY_DATASET, *datasets]
        return {check_choice(name, "data set", names): self._stated(file) for name, file in self.file.items()}

    def _generated(self) -> GeneratedCosts:
        name = self.generator
        if "." not in name:
            name = GENERATORS[check_choice(name, "generator", GENERATORS)]
        return GeneratedCosts(asdict(UserCode(name, self.params, self.depends_on)))

    def _stated(self, file: str) -> StatedCosts:
        matrix = CostMatrix.read(file, rows=self.rows, classes=self.classes, decimal=self.decimal)
        limits = read_limits(self.limits, matrix.actions)
        return StatedCosts(matrix.as_plain(), {action: str(limit) for action, limit in limits.items()})
