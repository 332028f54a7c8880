"""What `compare` returns, and the files that it writes."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from costbench.analyst import verdict
from costbench.analyst.comparison import Comparison
from costbench.analyst.model import CostModel
from costbench.errors import InputError
from costbench.files import write_csv, write_text
from costbench.learning.training import Training, TrainingSettings
from costbench.methods.contracts import Method


class ComparisonResult:
    """The result of :func:`compare`. Printing it shows the ranking and the verdict.

    Attributes
    ----------
    summary : DataFrame
        ``method, cost, ci_low, ci_high``, cheapest first: the cost per held-out row, and its 95% interval.
    beats_baseline : bool
        Whether the cheapest method is clearly cheaper than ``constant``, which ignores the data.
    model : CostModel
        The cheapest method, refitted to all rows on first use.
    saved : str or None
        The method in ``model.skops``, if that was written. It is the cheapest that can be saved.
    warnings : list of str
    """

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        lines = [(outcome.method, *outcome.cost) for outcome in comparison.outcomes]
        self.summary = pd.DataFrame(lines, columns=["method", "cost", "ci_low", "ci_high"])
        self.beats_baseline = bool(comparison.beats_constant)
        self.saved: str | None = None
        self.warnings = comparison.setup.warnings + verdict.method_warnings(comparison)

    @cached_property
    def model(self) -> CostModel:
        return self._refitted(self._cheapest_first[0])

    def __str__(self) -> str:
        return "\n".join(verdict.as_text(self._comparison, self.saved))

    def __repr__(self) -> str:
        return str(self)

    def _write(self, summary: Path, report: Path, model: Path) -> None:
        from costbench.analyst.report import render_report

        self._save_cheapest(model)
        write_csv(summary, list(self.summary), self.summary.itertuples(index=False))
        write_text(report, render_report(self._comparison, self.saved, self.warnings))

    def _save_cheapest(self, path: Path) -> None:
        """If an export fails, the next method gets its turn. The constant can always be saved."""
        for method in self._cheapest_first:
            if method.can_be_saved:
                fitted = self.model if method is self._cheapest_first[0] else self._refitted(method)
                try:
                    fitted.save(path)
                except InputError as error:
                    self.warnings.append(str(error))
                else:
                    self.saved = method.name
                    return

    @property
    def _cheapest_first(self) -> list[Method]:
        methods = {method.name: method for method in self._comparison.setup.methods}
        return [methods[outcome.method] for outcome in self._comparison.outcomes]

    def _refitted(self, method: Method) -> CostModel:
        setup = self._comparison.setup
        training = Training(setup.inputs.labelled.problem, setup.seed, TrainingSettings(setup.n_bags))
        return CostModel.of(method, training, setup.inputs)
