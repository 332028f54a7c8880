"""Each decided row's main reasons, and the smallest change that would turn its decision."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.predictions import DecidedRows, Predictions
from costbench.analyst.reasons import wording
from costbench.analyst.reasons.changes import Changes, ChangeSearch
from costbench.analyst.reasons.competition import Competition
from costbench.analyst.reasons.effects import Background
from costbench.analyst.reasons.effort import effort_for
from costbench.analyst.reasons.ranking import contributions, largest_first
from costbench.analyst.reasons.scorer import Scorer
from costbench.analyst.reasons.variables import variables_of
from costbench.analyst.reasons.wording import Reason
from costbench.columns.new_rows import NewRows
from costbench.common.threads import map_in_threads, one_blas_thread

_ROWS_AT_ONCE = 1024
_MOST_THREADS = 4


class Explanation(NamedTuple):
    """Why one row got its decision. A row that was set aside has no reasons and no change."""

    decision: str
    reasons: tuple[Reason, ...] = ()  # the strongest first
    would_change: str = ""


def explain_rows(
    model: CostModel, rows: NewRows, n_reasons: int = 4, force: bool = False
) -> list[Explanation]:
    """Decide some rows, which `CostModel.read_rows` has read, and explain each."""
    explainer = Explainer(model, n_reasons)
    parts = Predictions(model, rows, None, force)
    return [explanation for decided in parts for explanation in explainer.explain(rows, decided)]


class _Findings(NamedTuple):
    """What the model showed of one row."""

    contributions: np.ndarray  # [variable]
    new_values: np.ndarray  # [variable]: NaN where the change leaves it
    new_action: int


class Explainer:
    """Explains a model's decisions. A row's reasons depend only on its own values and its decision."""

    def __init__(self, model: CostModel, n_reasons: int) -> None:
        self._model = model
        self._n_reasons = n_reasons
        self._actions = [str(action) for action in model.costs.sorted_actions]
        self._effort = effort_for(model.method)
        self._variables = variables_of(model, self._effort.n_steps)
        self._scorer = Scorer.of(model, self._variables)
        with one_blas_thread():
            self._background = Background.of(self._scorer, self._effort)

    def explain(self, rows: NewRows, decided: DecidedRows) -> Iterator[Explanation]:
        """An explanation for each of the decided rows. They are worked out a range of rows at a time."""
        competition = Competition.of(decided)
        for among in decided.ranges:
            own = np.arange(among.start, among.stop) - decided.ranges[0].start
            actions, is_set_aside = decided.decisions[own], decided.is_set_aside[own]
            scorer, cases = self._scorer.for_rows(rows, among)
            findings = self._findings(scorer, competition, cases[~is_set_aside], actions[~is_set_aside])

            columns = [variable.column for variable in self._variables]
            values = np.column_stack([rows.values(column, among) for column in columns])
            cells = [None if column.is_numeric else rows.cells(column, among).to_list() for column in columns]
            for row, action in enumerate(actions.tolist()):
                if is_set_aside[row]:
                    yield Explanation(self._actions[action])
                    continue
                found = next(findings)
                written = [texts[row] if texts else "" for texts in cells]
                reasons = self._reasons(found, action, values[row].tolist(), written)
                change = self._change(found, action, competition)
                yield Explanation(self._actions[action], reasons, change)

    def _findings(
        self, scorer: Scorer, competition: Competition | None, cases: np.ndarray, actions: np.ndarray
    ) -> Iterator[_Findings]:
        batches = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(cases), _ROWS_AT_ONCE)]
        n_threads = min(pa.cpu_count(), _MOST_THREADS, len(batches)) if self._effort.is_thread_safe else 1
        examine = partial(self._examine, scorer, competition)
        with one_blas_thread():
            results = map_in_threads(lambda batch: examine(cases[batch], actions[batch]), batches, n_threads)
        for found, changes in results:
            yield from map(_Findings, found, changes.values, changes.actions.tolist())

    def _examine(
        self, scorer: Scorer, competition: Competition | None, cases: np.ndarray, actions: np.ndarray
    ) -> tuple[np.ndarray, Changes]:
        model, background, effort = self._model, self._background, self._effort
        found = contributions(scorer, background, effort.enough_for(self._n_reasons), cases, actions)
        if model.overlap and model.is_overlay:
            # Where only today's decision is open, the model had no say.
            n_columns = len(model.columns)
            has_no_say = ~model.overlap.choices(cases[:, :n_columns], model.columns).has_choice
            found[has_no_say] = np.arange(found.shape[1]) == n_columns - 1
        return found, ChangeSearch(scorer, background, effort, competition, cases, actions).run()

    def _reasons(
        self, found: _Findings, action: int, values: Sequence[float], cells: Sequence[str]
    ) -> tuple[Reason, ...]:
        variables, form = self._variables, self._model.form
        if found.contributions.any():
            return tuple(
                wording.reason_for(variables[at], values[at], cells[at], form, self._actions[action])
                for at in _positive(found.contributions)[: self._n_reasons]
            )
        # No value favours the decision more than a usual one does. Its cause is then what the case lacks.
        other = self._actions[found.new_action]
        return tuple(
            wording.obstacle(variables[at].column, values[at], cells[at], form, found.new_values[at], other)
            for at in _positive(self._background.strengths * ~np.isnan(found.new_values))[: self._n_reasons]
        )

    def _change(self, found: _Findings, action: int, competition: Competition | None) -> str:
        changed = np.flatnonzero(~np.isnan(found.new_values))
        if not len(changed):
            return wording.NO_CHANGE
        new = [(self._variables[at].column, found.new_values[at]) for at in changed]
        competes = competition is not None and competition.depends_on_others(action, found.new_action)
        return wording.change_as_text(new, self._model.form, self._actions[found.new_action], competes)


def _positive(values: np.ndarray) -> list[int]:
    """The positions of those above 0, the largest first."""
    return largest_first(values[None])[0, : np.count_nonzero(values)].tolist()
