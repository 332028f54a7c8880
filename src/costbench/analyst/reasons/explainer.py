"""Each decided row's main reasons, and the smallest change that would turn its decision."""

import weakref
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.predictions import DecidedRows, Predictions
from costbench.analyst.reasons import wording
from costbench.analyst.reasons.changes import ChangeSearch
from costbench.analyst.reasons.competition import Competition
from costbench.analyst.reasons.effects import Background
from costbench.analyst.reasons.effort import Effort, effort_for
from costbench.analyst.reasons.ranking import contributions, largest_first
from costbench.analyst.reasons.scorer import Scorer
from costbench.analyst.reasons.variables import variables_of
from costbench.analyst.reasons.wording import Reason
from costbench.columns.new_rows import NewRows
from costbench.columns.table_form import TableForm
from costbench.common.threads import map_in_threads, one_blas_thread
from costbench.problems.problem import Column

_ROWS_AT_ONCE = 1024
_MOST_THREADS = 4
_BACKGROUNDS: dict[int, Background] = {}  # by the id of a model, while it lives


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
    typical_values: np.ndarray  # [variable]: NaN unless it is telling to compare with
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
        self._background = _background_of(self._scorer, self._effort)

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
                yield Explanation(self._actions[action], tuple(islice(reasons, self._n_reasons)), change)

    def _findings(
        self, scorer: Scorer, competition: Competition | None, cases: np.ndarray, actions: np.ndarray
    ) -> Iterator[_Findings]:
        def examine(batch: slice) -> list[_Findings]:
            return self._examine(scorer, competition, cases[batch], actions[batch])

        batches = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(cases), _ROWS_AT_ONCE)]
        n_threads = min(pa.cpu_count(), _MOST_THREADS, len(batches)) if self._effort.is_thread_safe else 1
        with one_blas_thread():
            return chain.from_iterable(map_in_threads(examine, batches, n_threads))

    def _examine(
        self, scorer: Scorer, competition: Competition | None, cases: np.ndarray, actions: np.ndarray
    ) -> list[_Findings]:
        model, background, effort = self._model, self._background, self._effort
        found = contributions(scorer, background, effort.enough_for(self._n_reasons), cases, actions)
        if model.overlap and model.is_overlay:
            # Where only today's decision is open, the model had no say.
            n_columns = len(model.columns)
            has_no_say = ~model.overlap.choices(cases[:, :n_columns], model.columns).has_choice
            found[has_no_say] = np.arange(found.shape[1]) == n_columns - 1
        typical = [variable.typical for variable in self._variables]
        to_compare = np.where(background.beats_typical(cases, actions), typical, np.nan)
        changes = ChangeSearch(scorer, background, effort, competition, cases, actions).run()
        return list(map(_Findings, found, to_compare, changes.values, changes.actions.tolist()))

    def _reasons(
        self, found: _Findings, action: int, values: Sequence[float], cells: Sequence[str]
    ) -> Iterator[Reason]:
        def shown(at: int) -> tuple[Column, float, str, TableForm]:
            return self._variables[at].column, values[at], cells[at], self._model.form

        for at in _positive(found.contributions):
            yield wording.reason_for(*shown(at), found.typical_values[at], self._actions[action])
        if not found.contributions.any():
            # No value favours the decision more than usual. Its cause is then what the case lacks.
            for at in _positive(self._background.strengths * ~np.isnan(found.new_values)):
                yield wording.obstacle(*shown(at), found.new_values[at], self._actions[found.new_action])

    def _change(self, found: _Findings, action: int, competition: Competition | None) -> str:
        changed = np.flatnonzero(~np.isnan(found.new_values))
        if not len(changed):
            return wording.NO_CHANGE
        new = [(self._variables[at].column, found.new_values[at]) for at in changed]
        competes = competition is not None and competition.depends_on_others(action, found.new_action)
        return wording.change_as_text(new, self._model.form, self._actions[found.new_action], competes)


def _background_of(scorer: Scorer, effort: Effort) -> Background:
    """It takes about a second, so it is kept for a caller that explains one row at a time."""
    key = id(scorer.model)
    if key not in _BACKGROUNDS:
        with one_blas_thread():
            _BACKGROUNDS[key] = Background.of(scorer, effort)
        weakref.finalize(scorer.model, _BACKGROUNDS.pop, key, None)
    return _BACKGROUNDS[key]


def _positive(values: np.ndarray) -> list[int]:
    """The positions of those above 0, the largest first."""
    return largest_first(values[None])[0, : np.count_nonzero(values)].tolist()
