"""What `compare` returns, and the files that it writes."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.explain.budget import BudgetCurve, budget_curves
from costbench.analyst.explain.rule_text import RuleText, rule_texts
from costbench.analyst.explain.sensitivity import WhatIf, what_ifs
from costbench.analyst.model import score_table
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.refitting import final_model, fit_model
from costbench.analyst.report import assumptions, outputs
from costbench.analyst.report.money import percent
from costbench.analyst.report.verdict import Verdict, aligned, method_warnings
from costbench.common.files import write_text
from costbench.learners.rules import Rules
from costbench.methods.built_in import METHODS


class ComparisonResult:
    """The result of :func:`compare`. Printing it shows the verdict and the ranking.

    Attributes
    ----------
    summary : DataFrame
        ``method, cost, ci_low, ci_high``, cheapest first: the cost per held-out row, and its 95% interval.
    beats_baseline : bool
        Whether the chosen method is shown to be cheaper than the baseline: your own decisions if you gave
        them, and otherwise ``constant``, which ignores the data.
    saving : Interval
        What the chosen method saves a row over the baseline, and its range.
    model : CostModel
        What the headline recommends, refitted on first use. If no saving is shown, that is the baseline.
    saved : str or None
        The method in ``model.skops``, if that was written. It is `model`'s if that can be saved.
    held_out : DataFrame
        As ``held_out.csv``: each tested row's decision by the chosen method.
    verdict : dict
        As ``verdict.json``.
    warnings : list of str
    """

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self.summary = outputs.summary_of(comparison.results.values())
        self.beats_baseline = bool(comparison.saving.is_shown)
        self.saving = comparison.saving.interval
        self.saved: str | None = None
        self.warnings = list(dict.fromkeys(comparison.setup.warnings + method_warnings(comparison)))

    @cached_property
    def model(self) -> CostModel:
        return final_model(self._comparison, self._comparison.advice())

    @cached_property
    def held_out(self) -> pd.DataFrame:
        comparison = self._comparison
        evaluator, chosen, labelled = (
            comparison.evaluator,
            comparison.chosen,
            comparison.setup.inputs.labelled,
        )
        costs = evaluator.costs
        columns = {
            "row": labelled.rows[evaluator.rows],
            "fold": evaluator.folds,
            "actual": np.array(costs.classes, str)[evaluator.y],
            "decision": np.array(costs.actions, str)[chosen.decisions],
            "cost": evaluator.action_costs.for_rows(evaluator.rows).paid(chosen.decisions[None])[0],
        }
        if chosen.probabilities is not None:
            columns |= score_table.named_columns("probability", costs.classes, chosen.probabilities)
            columns |= score_table.rank_columns(chosen.probabilities, chosen.decisions, costs)
        if labelled.problem.weights is not None:
            columns["weight"] = evaluator.weights
        carried = {*labelled.identifiers, *labelled.unused}
        cells = labelled.sheet.cells
        copied = {name: cells[name].take(evaluator.rows).to_list() for name in cells if name in carried}
        return pd.DataFrame(score_table.with_inputs_first(copied, columns))

    @property
    def verdict(self) -> dict[str, Any]:
        comparison, words = self._comparison, self._words
        options, promising = comparison.setup.options, words.promising
        needed = words.more_cases(comparison.savings[promising]) if promising else None
        return outputs.verdict_of(
            "compare",
            comparison.evaluator,
            comparison.chosen,
            comparison.baseline,
            comparison.saving,
            options.units,
        ) | {
            "saved": self.saved,
            "headline": words.headline,
            "warnings": self.warnings,
            "more_cases_needed": needed and {"class": needed[0], "tested": needed[1], "more": needed[2]},
            "sensitivity": [vars(what_if) for what_if in self._what_ifs],
            "budgets": [vars(curve) for curve in self._budgets],
            "rules": [rule._asdict() for rule in self._rules],
            "command": options.command,
            "seed": options.seed,
            "group": comparison.setup.inputs.roles.group,
            "time": comparison.setup.inputs.roles.time,
            "assumptions": assumptions.of_comparison(comparison.setup),
            "best_bet": words.best_bet,
        }

    def __str__(self) -> str:
        words = self._words
        setup = self._comparison.setup
        lines = [
            words.headline,
            *words.summary(),
            *setup.inputs.roles.sentences,
            words.actions(),
            "",
            *aligned(words.ranking()),
            "",
        ]
        if self._comparison.chosen.method == "rules":
            lines += [
                f"{rule.action} if {rule.when} ({percent(rule.share)} of the cases)" for rule in self._rules
            ]
        lines += [*words.choice(), words.sensitivity(self._what_ifs)]
        return "\n".join([*lines, *assumptions.as_lines(assumptions.of_comparison(setup))])

    def __repr__(self) -> str:
        return str(self)

    @property
    def _words(self) -> Verdict:
        return Verdict(self._comparison, self.saved)

    @cached_property
    def _what_ifs(self) -> list[WhatIf]:
        return what_ifs(self._comparison)

    @cached_property
    def _budgets(self) -> list[BudgetCurve]:
        return budget_curves(self._comparison)

    @cached_property
    def _rules(self) -> list[RuleText]:
        setup = self._comparison.setup
        if METHODS["rules"] not in setup.methods:
            return []
        rules = fit_model(setup, METHODS["rules"]).decider.model
        assert isinstance(rules, Rules)
        return rule_texts(setup, rules)

    def _write(self, drafts: dict[str, Path]) -> None:
        from costbench.analyst.report.pages import Findings, comparison_page

        self._save_model(drafts["model.skops"])
        outputs.write_table(drafts["summary.csv"], self.summary)
        outputs.write_table(drafts["held_out.csv"], self.held_out)
        outputs.write_verdict(drafts["verdict.json"], self.verdict)
        findings = Findings(
            self._words,
            self._what_ifs,
            self._budgets,
            self._rules,
            self.verdict["assumptions"],
            self.warnings,
        )
        write_text(drafts["report.html"], comparison_page(self._comparison, findings))

    def _save_model(self, path: Path) -> None:
        """What the headline recommends, or the best that can be saved. The baseline always can."""
        comparison = self._comparison
        saveable = [method.name for method in comparison.setup.methods if method.can_be_saved]
        advice = comparison.advice(saveable)
        model = self.model if advice == comparison.advice() else final_model(comparison, advice)
        model.save(path)
        self.saved = model.method
