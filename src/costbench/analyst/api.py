"""`compare` and `evaluate`, from Python. The commands take the same steps, and show progress."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from importlib import import_module
from numbers import Real
from pathlib import Path
from typing import Any

from costbench.analyst.compare.candidates import named_methods
from costbench.analyst.compare.comparison import run_comparison
from costbench.analyst.compare.result import ComparisonResult
from costbench.analyst.compare.setup import Setup, set_up
from costbench.analyst.evaluate.monitoring import Checking, follow_up
from costbench.analyst.evaluate.result import EvaluationResult
from costbench.analyst.inputs import read_inputs
from costbench.analyst.model.cost_model import CostModel, load_model
from costbench.analyst.options import Reading, Running, Units
from costbench.analyst.report.out_folder import check_out_folder, make_out_folder, output_drafts
from costbench.common.errors import issue_warnings
from costbench.costs.matrix import CostMatrix
from costbench.readers.formats import is_path


def compare(
    data: Any,
    target: str,
    costs: CostMatrix | Path | str,
    *,
    methods: Sequence[str] | Mapping[str, Any] | None = None,
    folds: int | None = None,
    bags: int = 50,
    seed: int = 0,
    jobs: int | None = None,
    limit: Mapping[Any, Any] | str | None = None,
    drop: Sequence[str] = (),
    nominal: Sequence[str] = (),
    trust: Sequence[str] = (),
    group: str | bool | None = None,
    decimal: str | None = None,
    header: Sequence[str] = (),
    missing: Sequence[Any] = (),
    rows: str | None = None,
    classes: Sequence[str] = (),
    time: str | bool | None = None,
    test: Any = None,
    weight: str | None = None,
    shares: Mapping[Any, Any] | str | None = None,
    baseline: str | None = None,
    scores: Mapping[str, Any] | str | None = None,
    save: str | None = None,
    per_year: float | None = None,
    currency: str | None = None,
    out: Path | str | None = None,
) -> ComparisonResult:
    """Cross-validate methods on a table and its costs, and find what to do and what that saves.

    Parameters
    ----------
    data : DataFrame, dict, str or Path
        One row for each case.
    target : str
        The column of known outcomes.
    costs : CostMatrix, str or Path
        The costs, or a cost file. A formula's columns are read from `data`, even if they are dropped.
    methods : list of str or dict, optional
        Built-in methods by name and your own as ``module.Class`` or ``file.py:name``, or a dict of names and
        scikit-learn classifiers. ``constant`` is always added, and so is ``costs_only`` when the costs
        differ by row.
    folds : int, optional
        By default 10, or 5 with `time`.
    bags : int, default=50
        The size of each bagged ensemble.
    seed : int, default=0
    jobs : int, optional
        How many cores to use. By default as many as the table gains from and has memory for, or one if a
        method is your own. It changes no result.
    limit : dict or str, optional
        The most rows that may get an action, as in ``{"call": 500}`` or ``"call=5%"``.
    drop : list of str
        Columns not to predict from.
    nominal : list of str
        Columns of codes that only look like numbers.
    trust : list of str
        Columns that are known when the decision is made, although they look like leaks or past actions.
    group : str or False, optional
        A column whose rows of one value stay in one fold. By default a repeating identifier is looked for.
    header : list of str
        Names for the columns of a file that has none.
    missing : list of str or numbers
        More marks for a missing value, such as -999 or ``"unknown"``.
    decimal, rows, classes
        As for :meth:`CostMatrix.read`. `decimal` holds for a data file too.
    time : str or False, optional
        A column of dates or numbers, by which every row is predicted from earlier rows only. By default the
        date of the decision is looked for.
    test : DataFrame, str or Path, optional
        Rows to test on, in place of folds. The model does not learn from them.
    weight : str, optional
        A column with the number of cases that each row stands for.
    shares : dict or str, optional
        The classes' true shares, if the table has others, as in ``{"bad": 0.07, "good": 0.93}``.
    baseline : str, optional
        A column with the action that each row gets today. The saving is measured against it.
    scores : dict or str, optional
        Columns of your own scores, each with its class, as in ``{"risk": "bad"}`` or ``"risk:bad"``.
    save : str, optional
        The method to choose, whatever the results.
    per_year : float, optional
        The number of cases in a year, for quoting the saving.
    currency : str, optional
        The costs' unit, such as ``"EUR"``.
    out : str or Path, optional
        A folder for the files that the command writes. It needs the ``analyst`` extra. A file of one of
        their names that `compare` did not write is refused, before any training.

    Returns
    -------
    ComparisonResult

    Raises
    ------
    InputError
        For bad input, and for a question about the table that only you can answer. Nothing has been trained.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"late": [0, 0, 0, 3] * 25, "outcome": ["good", "good", "good", "bad"] * 25})
    >>> costs = CostMatrix([[0, 1], [5, 0]], classes=["bad", "good"])
    >>> result = compare(table, target="outcome", costs=costs, methods=["bagcost"], trust=["late"])
    >>> result.beats_baseline, result.model.predict(pd.DataFrame({"late": [3]})).tolist()
    (True, ['bad'])
    """
    given = dict(locals())
    units = Units(per_year, currency)
    running = Running(folds, bags, seed, jobs, save, units, _call_as_text(compare, given))
    asked = named_methods(methods)
    if out is not None:
        check_out_folder(Path(out), _files(data, costs, test))
    lists = {
        name: _names(given[name]) for name in ("drop", "nominal", "trust", "classes", "header", "missing")
    }
    options: dict[str, Any] = {field.name: given[field.name] for field in fields(Reading)} | lists
    reading = Reading(**options)
    setup = set_up(read_inputs(data, costs, reading), asked, running)
    issue_warnings(setup.warnings)
    return run(setup, None if out is None else Path(out))


def run(setup: Setup, out: Path | None, fold_done: Callable[[], object] = lambda: None) -> ComparisonResult:
    """Run a comparison, and write its files if `out` is a folder."""
    if out is None:
        return ComparisonResult(run_comparison(setup, fold_done))
    # A missing extra, or a folder that cannot be written to, should fail before the training.
    import_module("costbench.analyst.report.page")
    make_out_folder(out)
    result = ComparisonResult(run_comparison(setup, fold_done))
    with output_drafts(out) as drafts:
        result._write(drafts)
    return result


def evaluate(
    model: CostModel | Path | str,
    data: Any,
    *,
    baseline: str | None = None,
    limit: Mapping[Any, Any] | str | None = None,
    weight: str | None = None,
    shares: Mapping[Any, Any] | str | None = None,
    group: str | bool | None = None,
    per_year: float | None = None,
    currency: str | None = None,
    decimal: str | None = None,
    header: Sequence[str] = (),
    missing: Sequence[Any] = (),
    force: bool = False,
    out: Path | str | None = None,
) -> EvaluationResult:
    """Find what a model saved on newly labelled rows, and hold that against the saving that it promised.

    Parameters
    ----------
    model : CostModel, str or Path
    data : DataFrame, dict, str or Path
        Rows with the model's columns and its target. Those without an outcome are left out.
    baseline, weight, shares, group
        As for :func:`compare`. By default the baseline and the group are the model's, if `data` has them.
    limit, decimal, header, missing, force
        As for :meth:`CostModel.score`.
    per_year, currency
        As for :func:`compare`. By default they are the model's.
    out : str or Path, optional
        A folder for ``summary.csv``, ``verdict.json`` and ``report.html``. It cannot be `compare`'s own.

    Returns
    -------
    EvaluationResult
    """
    command = _call_as_text(evaluate, locals())
    checking = Checking(
        limit, baseline, weight, shares, group, decimal, _names(header), _names(missing), force
    )
    result = run_evaluation(model, data, checking, Units(per_year, currency), out, command)
    issue_warnings(result.warnings)
    return result


def run_evaluation(
    model: CostModel | Path | str, data: Any, checking: Checking, units: Units, out: Any, command: str
) -> EvaluationResult:
    """Run an evaluation, and write its files if `out` is a folder."""
    if out is not None:
        check_out_folder(Path(out), _files(model, data), "evaluate")
    if not isinstance(model, CostModel):
        model = load_model(model)
    if model.promise:
        stored = model.promise.units
        units = Units(units.per_year or stored.per_year, units.currency or stored.currency)
    result = EvaluationResult(follow_up(model, data, checking), units, command)
    if out is not None:
        with output_drafts(Path(out), "evaluate") as drafts:
            result._write(drafts)
    return result


def _call_as_text(function: Callable[..., object], given: Mapping[str, Any]) -> str:
    """A call with the arguments that are not at their defaults. A table is not written out."""
    arguments = []
    for name, parameter in inspect.signature(function).parameters.items():
        value = given[name]
        if is_path(value):
            text = repr(str(value))
        else:
            text = f"<{type(value).__name__}>" if name in ("data", "test", "model") else repr(value)
        if value is not None and text != repr(parameter.default):
            arguments.append(f"{name}={text}")
    return f"costbench.{function.__name__}({', '.join(arguments)})"


def _files(*given: Any) -> list[Path]:
    return [Path(each) for each in given if is_path(each)]


def _names(given: Sequence[str] | None) -> list[str]:
    """One name alone is not a list of its letters."""
    if given is None:
        return []
    return [str(given)] if isinstance(given, str | Real) else [str(name) for name in given]
