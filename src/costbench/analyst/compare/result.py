"""What `compare` returns, and the files that it writes."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from costbench.analyst.compare.best_saveable import save_the_best
from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.explain.worked_cases import worked_cases
from costbench.analyst.model import score_table
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.file import names_to_allow
from costbench.analyst.model.own.trust import allow_option
from costbench.analyst.model.refitting import final_model
from costbench.analyst.report import assumptions, outputs, segment_words, trial_words, wrong_costs
from costbench.analyst.report.log_verdict import LogVerdict
from costbench.analyst.report.money import percent
from costbench.analyst.report.out_folder import SEGMENTS
from costbench.analyst.report.verdict import Verdict
from costbench.common.files import write_text


class ComparisonResult:
    """The result of :func:`compare`. Printing it shows the verdict and the ranking.

    Attributes
    ----------
    summary : DataFrame
        ``method, cost, ci_low, ci_high``, cheapest first: the cost per held-out row, and its 95% interval.
        It lacks the methods that a large table's trial stopped. Those are in ``verdict["trial"]``.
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
    segments : DataFrame
        As ``segments.csv``. It has no rows without `segment`.
    verdict : dict
        As ``verdict.json``.
    warnings : list of str
    """

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._verdict = LogVerdict(comparison) if comparison.setup.log else Verdict(comparison)
        self.summary = outputs.summary_of(comparison.results.values())
        self.beats_baseline = bool(comparison.saving.is_shown)
        self.saving = comparison.saving.interval
        self.warnings = self._verdict.warnings

    @property
    def saved(self) -> str | None:
        return self._verdict.saved

    @cached_property
    def model(self) -> CostModel:
        return final_model(self._comparison, self._comparison.advice())

    @cached_property
    def held_out(self) -> pd.DataFrame:
        comparison = self._comparison
        evaluator, chosen = comparison.evaluator, comparison.chosen
        costs, labelled = evaluator.costs, comparison.setup.inputs.labelled
        columns = {
            "row": labelled.rows[evaluator.rows],
            "fold": evaluator.folds,
            "actual": np.array([*costs.classes, ""], str)[evaluator.y],  # NO_OUTCOME takes the last.
            "decision": np.array(costs.actions, str)[chosen.decisions],
            "cost": evaluator.action_costs.for_rows(evaluator.rows).paid(chosen.decisions[None])[0],
        }
        if chosen.probabilities is not None:
            shows = None if comparison.setup.log is None else comparison.setup.log.shows
            known = score_table.as_far_as_known(chosen.probabilities, costs, shows)
            columns |= score_table.probability_columns(known, costs, shows)
            columns |= score_table.rank_columns(known, chosen.decisions, costs)
        if labelled.problem.weights is not None:
            columns["weight"] = evaluator.weights
        carried = set(labelled.carried)
        cells = {name: labelled.sheet.as_written(name) for name in labelled.sheet.cells}
        copied = {name: cells[name].take(evaluator.rows).to_list() for name in cells if name in carried}
        return pd.DataFrame(score_table.with_inputs_first(copied, columns))

    @cached_property
    def segments(self) -> pd.DataFrame:
        return outputs.segment_table(self._verdict.segments, self._comparison.evaluator.costs.actions)

    @property
    def verdict(self) -> dict[str, Any]:
        comparison, verdict = self._comparison, self._verdict
        options, roles = comparison.setup.options, comparison.setup.inputs.roles
        chosen, baseline, saving = comparison.chosen, comparison.baseline, self.saving
        shared = outputs.verdict_of("compare", comparison.evaluator, chosen, baseline, saving, options.units)
        return shared | {
            "saved": verdict.saved,
            "headline": verdict.headline,
            "warnings": verdict.warnings,
            "more_cases_needed": verdict.more_cases_needed,
            "sensitivity": [vars(what_if) for what_if in verdict.what_ifs],
            "budgets": [
                vars(curve) | {"over_baseline": list(map(outputs.plain_interval, curve.over_baseline))}
                for curve in verdict.budgets
            ],
            "rules": [rule._asdict() for rule in verdict.rules],
            "command": options.command,
            "seed": options.seed,
            "group": roles.group,
            "time": roles.time,
            "assumptions": verdict.assumptions,
            "best_bet": verdict.best_bet,
            "trial": comparison.setup.trial and trial_words.as_plain(comparison.setup.trial),
            "log": verdict.as_plain() if isinstance(verdict, LogVerdict) else None,
            **outputs.review_fields(verdict.aucs.get(chosen.method), verdict.segments),
            "monotone": {each.column: each.class_name for each in comparison.setup.monotone},
            "monotone_cost": verdict.constraint and outputs.plain_interval(verdict.constraint.extra_cost),
        }

    def __str__(self) -> str:
        verdict, roles = self._verdict, self._comparison.setup.inputs.roles
        lines = [
            verdict.headline,
            *verdict.summary(),
            *verdict.unknowns(),
            *roles.sentences,
            verdict.actions(),
        ]
        lines += ["", *outputs.aligned(verdict.ranking()), ""]
        if self._comparison.chosen.method == "rules":
            lines += verdict.rules_caveat()
            for rule in verdict.rules:
                lines.append(f"{rule.action} if {rule.when} ({percent(rule.share)} of the cases)")
        lines += [*verdict.choice(), *verdict.price_of_order(), *wrong_costs.sentences(verdict)]
        lines += trial_words.as_lines(self._comparison.setup.trial, verdict.money)
        lines += segment_words.as_lines(
            verdict.segments, self._comparison.evaluator.costs.actions, verdict.money
        )
        lines += assumptions.as_lines(verdict.assumptions)
        return "\n".join(lines)

    def __repr__(self) -> str:
        return str(self)

    def _write(self, drafts: dict[str, Path]) -> None:
        from costbench.analyst.report.pages import comparison_page

        self._save_model(drafts["model.skops"])
        outputs.write_table(drafts["summary.csv"], self.summary)
        outputs.write_table(drafts["held_out.csv"], self.held_out)
        if SEGMENTS in drafts:
            outputs.write_table(drafts[SEGMENTS], self.segments)
        outputs.write_verdict(drafts["verdict.json"], self.verdict)
        comparison = self._comparison
        has_model = comparison.advice() == comparison.chosen.method != "constant"
        cases = worked_cases(comparison, self.model) if has_model else []
        write_text(drafts["report.html"], comparison_page(self._verdict, cases))

    def _save_model(self, path: Path) -> None:
        verdict = self._verdict
        verdict.saved, warnings = save_the_best(self._comparison, lambda: self.model, path)
        self.warnings += warnings
        setup = self._comparison.setup
        is_own = any(method.name == verdict.saved and not method.is_built_in for method in setup.methods)
        if is_own and (names := names_to_allow(path)):
            methods = setup.options.methods or ()
            verdict.allow_option = allow_option(
                names, methods.split(",") if isinstance(methods, str) else map(str, methods)
            )
