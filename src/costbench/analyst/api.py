"""`compare` and `evaluate`, from Python. The commands take the same steps, and show progress."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from inspect import Parameter
from pathlib import Path
from typing import Any, TypeVar

from costbench.analyst.compare.comparison import Step, run_comparison
from costbench.analyst.compare.result import ComparisonResult
from costbench.analyst.compare.setup import Setup, set_up
from costbench.analyst.evaluate.monitoring import evaluate_model
from costbench.analyst.evaluate.result import EvaluationResult
from costbench.analyst.model.cost_model import CostModel, load_model
from costbench.analyst.options import Options, default_of, options_of
from costbench.analyst.report.out_folder import check_out_folder, make_out_folder, output_drafts
from costbench.common.errors import issue_warnings
from costbench.costs.matrix import CostMatrix
from costbench.readers.formats import is_path

Function = TypeVar("Function", bound=Callable[..., Any])


def _with_options(function: Function) -> Function:
    """Spell out `**options` in the signature and the docstring, from the command of the same name."""
    signature = inspect.signature(function)
    *parameters, _ = signature.parameters.values()
    entries = []
    for name, declared in options_of(function.__name__).items():
        default, annotation = default_of(name), Options.__annotations__[name]
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
        entries.append(f"{name} : default={default!r}")
        text = textwrap.fill(f"{declared.summary} {declared.in_python}", 100)
        entries.append(textwrap.indent(text, "    "))
    vars(function)["__signature__"] = signature.replace(parameters=parameters)
    function.__doc__ = (inspect.getdoc(function) or "").replace("{options}", "\n".join(entries))
    return function


@_with_options
def compare(
    data: Any, target: str, costs: CostMatrix | Path | str, *, out: Path | str | None = None, **options: Any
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
    out : str or Path, optional
        A folder for the files that the command writes. It needs the ``analyst`` extra. A file of one of
        their names that `compare` did not write is refused, before any training.
    {options}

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
    command = _call_as_text(compare, {"data": data, "target": target, "costs": costs, **options, "out": out})
    folder = None if out is None else Path(out)
    setup = set_up(data, costs, Options(target, command=command, **options), folder)
    issue_warnings(setup.warnings)
    return run(setup, folder)


def run(
    setup: Setup, out: Path | None, step_done: Callable[[Step], object] = lambda _: None
) -> ComparisonResult:
    """Run a comparison, and write its files if `out` is a folder."""
    if out is None:
        return ComparisonResult(run_comparison(setup, step_done))
    # A missing extra, or a folder that cannot be written to, should fail before the training.
    import_module("costbench.analyst.report.pages")
    make_out_folder(out)
    result = ComparisonResult(run_comparison(setup, step_done))
    with output_drafts(out, "compare", setup.options) as drafts:
        result._write(drafts)
    return result


@_with_options
def evaluate(
    model: CostModel | Path | str, data: Any, *, out: Path | str | None = None, **options: Any
) -> EvaluationResult:
    """Find what a model saved on newly labelled rows, and hold that against the saving that it promised.

    By default `per_year` and `currency` are the model's. So are `baseline` and `group`, if `data` has them.
    A model that learnt from past actions is judged on a log of them, by default with the same `action` and
    `propensity`.

    Parameters
    ----------
    model : CostModel, str or Path
    data : DataFrame, dict, str or Path
        Rows with the model's columns and its target. Those without an outcome are left out.
    out : str or Path, optional
        A folder for the files that the command writes. It cannot be `compare`'s own.
    {options}

    Returns
    -------
    EvaluationResult
    """
    command = _call_as_text(evaluate, {"model": model, "data": data, **options, "out": out})
    result = run_evaluation(model, data, Options(command=command, **options), out)
    issue_warnings(result.warnings)
    return result


def run_evaluation(model: CostModel | Path | str, data: Any, options: Options, out: Any) -> EvaluationResult:
    """Run an evaluation, and write its files if `out` is a folder."""
    if out is not None:
        check_out_folder(Path(out), [model, data], "evaluate", options)
    if not isinstance(model, CostModel):
        model = load_model(model, options.allow)
    if model.promise:
        stored = model.promise.units
        options = replace(
            options,
            per_year=options.per_year or stored.per_year,
            currency=options.currency or stored.currency,
        )
    result = EvaluationResult(evaluate_model(model, data, options), options)
    if out is not None:
        with output_drafts(Path(out), "evaluate", options) as drafts:
            result._write(drafts)
    return result


def _call_as_text(function: Callable[..., object], given: Mapping[str, Any]) -> str:
    """A call with the arguments that are not at their defaults. An unknown keyword raises TypeError."""
    parameters = inspect.signature(function).parameters
    arguments = []
    for name, value in given.items():
        if name not in parameters:
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        if is_path(value):
            text = repr(str(value))
        else:  # A table is not written out.
            text = f"<{type(value).__name__}>" if name in ("data", "test", "model") else repr(value)
        if value is not None and text != repr(parameters[name].default):
            arguments.append(f"{name}={text}")
    return f"costbench.{function.__name__}({', '.join(arguments)})"
