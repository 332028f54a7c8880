"""From each earlier format of model.skops to the next."""

from typing import Any

import numpy as np

from costbench.analyst.model.profile import Bounds
from costbench.costs.matrix import CostMatrix
from costbench.problems.problem import SideColumns


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had a square matrix, and left it to the method's name how the model decides."""
    method = stored["method"]
    by_label = method.startswith("metacost") or method in (
        "c45",
        "bagging",
        "weighting",
        "undersampling",
        "oversampling",
    )
    classes = stored["classes"]
    if by_label:
        decider = {"part": "by_label", "model": stored["fitted"], "actions": np.arange(len(classes))[None]}
    else:
        decider = {"part": "by_expected_cost", "model": stored["fitted"], "averaged": None}
    return stored | {
        "costs": {"values": stored["costs"], "classes": classes, "actions": classes, "otherwise": []},
        "limits": [],
        "has_probabilities": not by_label and method != "bagcost_hard",
        "decider": decider,
    }


def _from_format_2(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 2 did not record how the training table was written."""
    return stored | {"form": {"numbers": {}, "missing": [], "header": [], "separator": ""}}


def _from_format_3(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 3 did not record what the training rows were like, nor what the model cost on held-out ones."""
    return stored | {"profile": None, "promise": None}


def _from_format_4(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 4 had no bounds on ordinary rows, no prices of limits, and promised a cost but no saving."""
    costs = CostMatrix.from_plain(stored["costs"])
    profile, promise = stored["profile"], stored["promise"]
    shares = promise["class_shares"] if promise else np.full(len(costs.classes), 1 / len(costs.classes))
    if profile:
        nominal = {name for name, levels in stored["columns"] if levels is not None}
        columns = [
            [name, *summary, Bounds() if name in nominal else _bounds(summary, len(profile["columns"]))]
            for name, *summary in profile["columns"]
        ]
        # The blanks of one row were not counted. At worst they all come together.
        most_blanks = sum(missing > 0 for _, _, _, missing, _ in profile["columns"])
        profile = profile | {"columns": columns, "most_blanks": min(most_blanks, len(stored["columns"]) - 1)}
    if promise:
        saving = None if stored["limits"] else _saving_over_constant(costs, promise)
        promise = promise | {"over_constant": saving, "over_baseline": None, "baseline": None, "group": None}
    fallback = {"class_shares": shares, "costs": None}
    return stored | {"profile": profile, "promise": promise, "fallback": fallback, "prices": None}


def _from_format_5(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 5 had only numbers and levels, and derived no features."""
    numbers = {name: form | {"thousandths": False} for name, form in stored["form"]["numbers"].items()}
    return stored | {
        "columns": [[name, levels, None] for name, levels in stored["columns"]],
        "form": stored["form"] | {"numbers": numbers, "dates": {}, "codings": {}},
        "features": {"part": "features", "derived": []},
    }


def _from_format_6(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 6 could not learn from a log."""
    return stored | {"log": None, "overlap": None}


def _bounds(summary: list[Any], n_columns: int) -> Bounds:
    """The bounds of a column, if its values lay evenly between its stored quantiles."""
    quantiles, shares, missing, n_rows = summary
    if not len(quantiles):
        return Bounds()
    n_known = int(np.clip(n_rows * (1 - missing), 2, 100_000))
    return Bounds.of(np.interp(np.linspace(0, 1, n_known), shares, quantiles), n_columns)


def _saving_over_constant(costs: CostMatrix, promise: dict[str, Any]) -> list[float] | None:
    """The saving that follows from the promised cost and the class shares. None if costs differ by row."""
    if costs.columns:
        return None
    constant = (costs.for_rows(SideColumns(), 1).only[0] @ promise["class_shares"]).min()
    estimate, low, high = promise["cost"]
    return [constant - estimate, constant - high, constant - low] if high < constant else None


MIGRATIONS = (_from_format_1, _from_format_2, _from_format_3, _from_format_4, _from_format_5, _from_format_6)
