"""The options of `compare`, `evaluate`, `predict` and `audit`.

Each is declared once, as a field of `Options`. The command line's parser, and the keywords and docstrings
of the Python functions, are made from those fields.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from costbench.common.errors import InputError

DEFAULT_METHODS = ("rules", "c45", "weighting", "metacost", "bagcost", "logistic", "forest", "recommended")
LOG_METHODS = ("rules", "logistic", "boosting")  # the default with `action`, where most come in two forms
MAX_PER_YEAR = 1e15
MAX_CURRENCY_LENGTH = 20

JUDGING = ("compare", "evaluate")
READING_DATA = ("compare", "evaluate", "predict")
READING_COSTS = ("compare", "predict", "audit")


@dataclass(frozen=True)
class Option:
    """How one option is given and explained.

    `kind` is what the command line reads: `str`, `int`, `float` or `Path`; `bool` for a flag; `list` for
    names that are separated by commas; and `dict` for such a list that Python may give as a dict too.
    """

    summary: str  # for --help and for the docstring
    kind: type = str
    metavar: str | None = None
    commands: tuple[str, ...] = ("compare",)
    bounds: tuple[int, int] | None = None  # of a whole number
    choices: tuple[str, ...] | None = None
    in_python: str = ""  # what the docstring adds


def option(default: Any, summary: str, **details: Any) -> Any:
    """A field of `Options`. The `details` are those of `Option`."""
    return field(default=default, metadata={"option": Option(summary, **details)})


@dataclass(frozen=True)
class Units:
    """How to quote money: in which currency, and for how many cases a year."""

    per_year: float | None = None
    currency: str | None = None

    def __post_init__(self) -> None:
        per_year = self.per_year
        if per_year is not None and not (isinstance(per_year, Real) and 1 <= per_year <= MAX_PER_YEAR):
            raise InputError(f"per_year is a number of cases, from 1 to {MAX_PER_YEAR:g}, not {per_year!r}.")
        currency = self.currency
        if currency is not None and not (isinstance(currency, str) and len(currency) <= MAX_CURRENCY_LENGTH):
            raise InputError(f"currency is a short name or a sign, such as EUR or $, not {currency!r}.")


@dataclass(frozen=True)
class Options:
    """What a user has asked for. The field `per_year` is the keyword `per_year`, and `--per-year`."""

    target: str = ""  # compare's second argument

    # Reading the table and the costs
    drop: Sequence[str] = option((), "Columns not to predict from.", kind=list)
    nominal: Sequence[str] = option((), "Columns of codes that only look like numbers.", kind=list)
    trust: Sequence[str] = option(
        (), "Columns that are known when the decision is made, although they look like leaks.", kind=list
    )
    header: Sequence[str] = option(
        (), "Names for the columns of a file that has none.", kind=list, commands=READING_DATA
    )
    sheet: Sequence[str] = option(
        (),
        "The sheet of a workbook to read, or several to read as one table.",
        kind=list,
        commands=READING_DATA,
    )
    missing: Sequence[str] = option(
        (), "More marks for a missing value, such as -999 or unknown.", kind=list, commands=READING_DATA
    )
    decimal: str | None = option(
        None,
        "The decimal mark, . or , where 1,234 is ambiguous.",
        metavar="MARK",
        choices=(".", ","),
        commands=(*READING_DATA, "audit"),
    )
    rows: str | None = option(
        None,
        "What the rows of a grid of costs are, if its corner does not say.",
        choices=("predicted", "action", "actual"),
        commands=READING_COSTS,
    )
    classes: Sequence[str] = option(
        (), "The order of the classes in a Weka .cost file.", kind=list, commands=READING_COSTS
    )

    # What the rows stand for
    group: str | bool | None = option(
        None,
        "The column that says who the case is, or none. By default it is looked for.",
        metavar="COLUMN",
        commands=JUDGING,
        in_python="False turns that off. A case's rows stay in one fold, and count as one in the intervals.",
    )
    time: str | bool | None = option(
        None,
        "The column with the time of the decision, or none. By default it is looked for.",
        metavar="COLUMN",
        in_python="False turns that off. Each row is predicted from earlier rows only.",
    )
    weight: str | None = option(
        None,
        "A column with the number of cases that each row stands for.",
        metavar="COLUMN",
        commands=JUDGING,
    )
    shares: Mapping[Any, Any] | str | None = option(
        None,
        "The classes' true shares, if the table has others, such as bad=0.07,good=0.93.",
        kind=dict,
        metavar="CLASS=SHARE",
        commands=JUDGING,
        in_python='Or ``{"bad": 0.07, "good": 0.93}``. Within any `weight`, each class is weighted up to its '
        "share. A test file is weighted on its own.",
    )
    action: str | None = option(
        None,
        "The column with the action that each row got. The outcome may depend on it, and may be blank.",
        metavar="COLUMN",
        commands=JUDGING,
    )
    propensity: str | None = option(
        None,
        "With action: a column of each row's chance of getting its action, or random, or estimate.",
        metavar="COLUMN",
        commands=JUDGING,
    )
    limit: Mapping[Any, Any] | str | None = option(
        None,
        "The most rows that may get an action, such as call=500 or call=5%.",
        kind=dict,
        metavar="ACTION=N",
        commands=READING_DATA,
        in_python='Or ``{"call": 500}``.',
    )

    # What is compared, and how
    methods: Sequence[str] | Mapping[str, Any] | None = option(
        None,
        "Built-in methods, and your own as module.Class or file.py:name. "
        f"By default {', '.join(DEFAULT_METHODS)}; or with action, {', '.join(LOG_METHODS)}.",
        kind=dict,
        in_python="Or a dict of names and scikit-learn classifiers. ``constant`` is always added, and so is "
        "``costs_only`` when the costs differ by row.",
    )
    baseline: str | None = option(
        None,
        "A column with the action that each row gets today. The saving is measured against it.",
        metavar="COLUMN",
        commands=JUDGING,
    )
    scores: Mapping[str, Any] | str | None = option(
        None,
        "Columns of your own scores, each with its class, such as risk:bad.",
        kind=dict,
        metavar="COLUMN:CLASS",
        in_python='Or ``{"risk": "bad"}``.',
    )
    test: Any = option(  # noqa: RUF009 (its default is None)
        None,
        "Rows to test on, in place of folds. The model does not learn from them.",
        kind=Path,
        metavar="FILE",
        in_python="A DataFrame will do too.",
    )
    test_sheet: Sequence[str] = option((), "As sheet, for the test file, which may be the same.", kind=list)
    folds: int | None = option(
        None, "By default 10, or 5 forward in time or on a large log.", kind=int, bounds=(2, 1000)
    )
    bags: int = option(50, "The size of each bagged ensemble.", kind=int, bounds=(1, 10_000))
    seed: int = option(0, "The seed of the folds and the models.", kind=int, bounds=(0, 2**32 - 1))
    jobs: int | None = option(
        None,
        "How many cores to use. By default as many as the table gains from and has memory for.",
        kind=int,
        bounds=(1, 1000),
        in_python="With a method of your own the default is one. It changes no result.",
    )
    monotone: Mapping[str, Any] | str | None = option(
        None,
        "Columns whose rise never makes a class less likely, each with its class, such as debt:bad.",
        kind=dict,
        metavar="COLUMN:CLASS",
        in_python='Or ``{"debt": "bad"}``.',
    )
    save: str | None = option(None, "The method to choose and save, whatever the results.", metavar="METHOD")

    # Opening a model
    allow: Sequence[str] = option(
        (),
        "Classes of your own that the model may hold. Opening it runs their code.",
        kind=list,
        metavar="MODULE.CLASS",
        commands=("predict", "evaluate"),
    )

    # The output
    segment: Sequence[str] = option(
        (),
        "Columns to report by, value by value. They need not be predictors.",
        kind=list,
        metavar="COLUMN",
        commands=JUDGING,
    )
    reasons: int | None = option(
        None,
        "Add each decision's N main reasons, and the smallest change that would turn it.",
        kind=int,
        metavar="N",
        bounds=(1, 20),
        commands=("predict",),
    )
    per_year: float | None = option(
        None,
        "The number of cases in a year, for quoting the saving.",
        kind=float,
        metavar="CASES",
        commands=JUDGING,
    )
    currency: str | None = option(None, "The costs' unit, such as EUR.", metavar="NAME", commands=JUDGING)
    force: bool = option(
        False,
        "Use the model even on rows that are unlike the training rows.",
        kind=bool,
        commands=("predict", "evaluate"),
    )
    keep: Sequence[str] = option((), "More columns to copy to the output.", kind=list, commands=("predict",))
    raw: bool = option(
        False, "Put no apostrophe before text that looks like a formula.", kind=bool, commands=("predict",)
    )

    command: str = ""  # the command or the call, which a report records

    def __post_init__(self) -> None:
        for name, declared in OPTIONS.items():
            value = getattr(self, name)
            if declared.kind is list:
                object.__setattr__(self, name, _as_names(value))
            elif declared.bounds and not (value is None and default_of(name) is None):
                object.__setattr__(self, name, _as_whole_number(name, value, *declared.bounds))
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        for name in ("group", "time"):
            if getattr(self, name) is True:
                raise InputError(f"{name} takes a column's name, or False. Without it, one is looked for.")
        if self.test_sheet and self.test is None:
            raise InputError("--test-sheet needs --test, with the workbook that has the sheet.")
        Units(self.per_year, self.currency)  # It checks them.
        if self.action is not None:
            self._check_for_a_log()

    def _check_for_a_log(self) -> None:
        if self.propensity is None:
            raise InputError(
                "--action needs --propensity. Give a column with the chance that each row had of getting its "
                "action, or random for an experiment with the same chances for all, or else estimate."
            )
        if self.shares is not None:
            raise InputError("--shares cannot be used with --action. Give each row's weight with --weight.")
        if self.scores is not None:
            raise InputError(
                "--scores cannot be used with --action, since a score does not say what each action does. "
                "Leave the column in as a predictor, or give the decisions that it leads to as --baseline."
            )

    @property
    def units(self) -> Units:
        return Units(self.per_year, self.currency)


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options) if each.metadata}


def options_of(command: str) -> dict[str, Option]:
    """By name, the options that a command takes."""
    return {name: declared for name, declared in OPTIONS.items() if command in declared.commands}


def default_of(name: str) -> Any:
    """An option's value when it is not given."""
    return getattr(Options, name)


def _as_names(given: Any) -> list[str]:
    """One name alone is not a list of its letters."""
    if given is None:
        return []
    return [str(given)] if isinstance(given, str | Real) else [str(name) for name in given]


def _as_whole_number(name: str, value: Any, least: int, most: int) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)
