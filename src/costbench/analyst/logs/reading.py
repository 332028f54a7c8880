"""Reading a log's own columns: the action that each row got, and its chance of getting it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.analyst.options import Options
from costbench.columns.choices import read_choices
from costbench.columns.column_reader import ColumnReader, Rules
from costbench.common.errors import InputError
from costbench.common.faults import Faults
from costbench.common.names import positions
from costbench.readers.recoding import as_named, as_numbers
from costbench.readers.sheet import Sheet

RANDOM = "random"
ESTIMATE = "estimate"
_ADVICE = "A propensity is the chance that the row had of getting its action."
_RULES: Rules = {
    "the propensity is blank. If the action followed a fixed rule, write 1": np.isnan,
    "a propensity must be above 0, since the row did get its action": lambda values: values <= 0,
    "a propensity is a chance, and so at most 1": lambda values: values > 1 + 1e-9,
}


@dataclass(frozen=True)
class LogColumns:
    """Where a table has its log."""

    action: str
    propensity: str  # a column, RANDOM or ESTIMATE

    @classmethod
    def find(cls, sheet: Sheet, options: Options) -> "LogColumns | None":
        """The columns that the options name, or None without `action`."""
        if options.action is None:
            if options.propensity is not None:
                raise InputError(
                    "--propensity needs --action, with the column of the action that each row got."
                )
            return None
        action, propensity = sheet.find(options.action, "action column"), str(options.propensity)
        if propensity.lower() not in (RANDOM, ESTIMATE):
            return cls(action, sheet.find(propensity, "propensity column"))
        if positions([propensity], list(sheet.cells)) != [-1]:
            raise InputError(
                f"{sheet.source}: --propensity {propensity} could mean the column of that name. Rename it."
            )
        return cls(action, propensity.lower())

    @property
    def names(self) -> list[str]:
        """The columns, which are no predictors."""
        return [self.action] if self.propensity in (RANDOM, ESTIMATE) else [self.action, self.propensity]

    def read(self, sheet: Sheet, actions: Sequence[Any], decimal: str | None) -> "LoggedActions":
        """Read both columns, and raise one InputError for the faults of both."""
        faults = Faults(sheet.source)
        taken = faults.attempt(read_actions, sheet, self.action, actions)
        own_chances = None
        if self.propensity in self.names:
            reader = ColumnReader(as_numbers(sheet, [self.propensity]), decimal)
            if numbers := faults.attempt(reader.numbers, self.propensity, _ADVICE, _RULES):
                own_chances = np.minimum(numbers.values, 1)
        faults.raise_any()
        assert taken is not None
        return LoggedActions(self, taken, own_chances)


@dataclass(frozen=True)
class LoggedActions:
    """The actions of a log, as they were read."""

    columns: LogColumns
    actions: np.ndarray  # [row]: positions among the costs' actions
    own_chances: np.ndarray | None  # [row], if a column has them

    @property
    def is_lottery(self) -> bool:
        """Whether all rows had the same chances, so that a single action is at least as cheap."""
        if self.own_chances is None:
            return self.columns.propensity == RANDOM
        by_action = [self.own_chances[self.actions == action] for action in np.unique(self.actions)]
        return all(np.ptp(own) < 0.01 and own.max() < 1 for own in by_action)


def read_actions(sheet: Sheet, column: str, actions: Sequence[Any]) -> np.ndarray:
    """A column in which every row names one of the costs' actions, as positions among them."""
    sheet = as_named(sheet, column, actions)
    found = read_choices(sheet, column, [str(action) for action in actions], "costs' actions")
    if (found < 0).any():
        raise InputError(f"{sheet.place(column, int(found.argmin()))}: the row has no decision.")
    return found
