"""`compare`, from Python. The command is the same steps, with progress shown between them."""

import os
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from numbers import Integral, Real
from pathlib import Path
from typing import Any
from warnings import warn

from costbench.analyst.comparison import run_comparison
from costbench.analyst.inputs import Reading, read_inputs
from costbench.analyst.options import BOUNDS
from costbench.analyst.out_folder import check_out_folder, make_out_folder, output_drafts
from costbench.analyst.result import ComparisonResult
from costbench.analyst.setup import Setup, named_methods, set_up
from costbench.costs.matrix import CostMatrix
from costbench.errors import InputError


def compare(
    data: Any,
    target: str,
    costs: CostMatrix | Path | str,
    *,
    methods: Sequence[str] | Mapping[str, Any] | None = None,
    folds: int | None = None,
    bags: int = 50,
    seed: int = 0,
    jobs: int = 1,
    limit: Mapping[Any, Any] | str | None = None,
    drop: Sequence[str] = (),
    nominal: Sequence[str] = (),
    group: str | None = None,
    decimal: str | None = None,
    header: Sequence[str] = (),
    missing: Sequence[Any] = (),
    rows: str | None = None,
    classes: Sequence[str] = (),
    out: Path | str | None = None,
) -> ComparisonResult:
    """Cross-validate methods on a table and its costs, and find the cheapest.

    Parameters
    ----------
    data : DataFrame, str or Path
        One row for each case.
    target : str
        The column of known outcomes.
    costs : CostMatrix, str or Path
        The costs, or a cost file. A formula's columns are read from `data`, even if they are dropped.
    methods : list of str or dict, optional
        Built-in methods by name, or a dict of names and scikit-learn classifiers. ``constant`` is always
        added, and so is ``costs_only`` when the costs differ by row.
    folds : int, default=10
    bags : int, default=50
        The size of each bagged ensemble.
    seed : int, default=0
    jobs : int, default=1
        Folds to run at once. It changes no result.
    limit : dict or str, optional
        The most rows that may get an action, as in ``{"call": 500}`` or ``"call=5%"``.
    drop : list of str
        Columns not to predict from.
    nominal : list of str
        Columns of codes that only look like numbers.
    group : str, optional
        A column whose rows of one value stay in one fold.
    header : list of str
        Names for the columns of a file that has none.
    missing : list of str or numbers
        More marks for a missing value, such as -999 or ``"unknown"``.
    decimal, rows, classes
        As for :meth:`CostMatrix.read`. `decimal` holds for a data file too.
    out : str or Path, optional
        A folder for ``summary.csv``, ``report.html`` and ``model.skops``. It needs the ``analyst`` extra.
        A file of one of those names that `compare` did not write is refused, before any training.

    Returns
    -------
    ComparisonResult

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"late": [0, 0, 0, 3] * 25, "outcome": ["good", "good", "good", "bad"] * 25})
    >>> costs = CostMatrix([[0, 1], [5, 0]], classes=["bad", "good"])
    >>> result = compare(table, target="outcome", costs=costs, methods=["bagcost"])
    >>> result.beats_baseline, result.model.predict(pd.DataFrame({"late": [3]})).tolist()
    (True, ['bad'])
    """
    _check_numbers(folds=2 if folds is None else folds, bags=bags, seed=seed, jobs=jobs)
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    asked = named_methods(methods.split(",") if isinstance(methods, str) else methods)
    if out is not None:
        files = [Path(given) for given in (data, costs) if isinstance(given, str | os.PathLike)]
        check_out_folder(Path(out), files)
    reading = Reading(
        target,
        _names(drop),
        _names(nominal),
        group,
        decimal,
        rows,
        _names(classes),
        limit,
        _names(header),
        _names(missing),
    )
    setup = set_up(read_inputs(data, costs, reading), asked, folds, int(bags), int(seed))
    for warning in setup.warnings:
        warn(warning, stacklevel=2)
    return run(setup, jobs, None if out is None else Path(out))


def run(
    setup: Setup, jobs: int, out: Path | None, fold_done: Callable[[], object] = lambda: None
) -> ComparisonResult:
    """Run a comparison, and write its files if `out` is a folder."""
    if out is None:
        return ComparisonResult(run_comparison(setup, jobs, fold_done))
    # A missing extra, or a folder that cannot be written to, should fail before the training.
    import_module("costbench.analyst.report")
    make_out_folder(out)
    result = ComparisonResult(run_comparison(setup, jobs, fold_done))
    with output_drafts(out) as drafts:
        result._write(*drafts)
    return result


def _check_numbers(**options: Any) -> None:
    for name, value in options.items():
        least, most = BOUNDS[name]
        if not (isinstance(value, Integral) and least <= int(value) <= most):
            raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")


def _names(given: Sequence[str] | None) -> list[str]:
    """One name alone is not a list of its letters."""
    if given is None:
        return []
    return [str(given)] if isinstance(given, str | Real) else [str(name) for name in given]
