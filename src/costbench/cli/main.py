"""The arguments of every command. Each command's module is imported only when it runs."""

import argparse
import io
import os
import re
import shlex
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from costbench import __version__
from costbench.analyst.options import OPTIONS, Options, default_of, options_of
from costbench.cli.terminal import exit_on_signals
from costbench.common.errors import InputError
from costbench.trees.first_run import compiling_meanwhile

ANALYST_COMMANDS = ("audit", "compare", "predict", "evaluate")


def names(text: str) -> list[str]:
    """An argument type for names separated by commas. A comma within a name is written \\,."""
    parts = (part.replace("\0", ",").strip() for part in text.replace("\\,", "\0").split(","))
    return [part for part in parts if part]


def add_options(parser: argparse.ArgumentParser, command: str) -> None:
    """Add a command's part of `Options`. One that is not given is left out, and so keeps its default."""
    for name, option in options_of(command).items():
        summary = option.summary + (f" By default {default_of(name)}." if _has_plain_default(name) else "")
        details: dict[str, Any] = {"type": option.kind, "metavar": option.metavar, "choices": option.choices}
        if option.kind is bool:
            details = {"action": "store_true"}
        elif option.kind in (list, dict):
            details = {"type": names, "action": "extend", "metavar": option.metavar or "A,B"}
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, default=argparse.SUPPRESS, help=summary.replace("%", "%%"), **details)


def _has_plain_default(name: str) -> bool:
    return type(default_of(name)) in (int, float, str)


def build_parser() -> argparse.ArgumentParser:
    """The parser for all commands. Each one's `run` takes its arguments, and an analyst's takes `options`."""
    parser = argparse.ArgumentParser(
        prog="costbench", description="Find the classifier whose mistakes cost least."
    )
    parser.add_argument("--version", action="version", version=f"costbench {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    audit = command("audit", "Say a cost file back in words.")
    audit.add_argument("costs", type=Path, metavar="COSTS", help="A list, a grid or a Weka .cost file.")

    compare = command("compare", "Cross-validate methods on your data and costs, and save the best.")
    compare.add_argument(
        "data",
        type=Path,
        metavar="DATA",
        help="CSV, TSV, a workbook, Parquet, Stata, SAS, SPSS, ARFF or .tab. It may be zipped.",
    )
    compare.add_argument("--target", required=True, metavar="COLUMN", help="The column to predict.")
    compare.add_argument("--costs", required=True, type=Path, help="A list, a grid or a Weka .cost file.")
    compare.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="For the report, the model and tables."
    )

    predict = command("predict", "Decide new rows with a saved model.")
    predict.add_argument("model", type=Path, metavar="MODEL", help="The model.skops that compare saved.")
    predict.add_argument("data", type=Path, metavar="NEW_DATA")
    predict.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="A .csv, .csv.gz, .tsv, .parquet or .xlsx file. By default, standard output.",
    )
    predict.add_argument("--costs", type=Path, help="Decide by these costs, in place of the model's.")

    evaluate = command("evaluate", "Find what a saved model cost on rows whose outcomes are now known.")
    evaluate.add_argument("model", type=Path, metavar="MODEL", help="The model.skops that compare saved.")
    evaluate.add_argument("data", type=Path, metavar="DATA")
    evaluate.add_argument("--out", required=True, type=Path, metavar="DIR", help="For the report and tables.")

    export = command("export", "Print a saved model as one SQL query, which adds a decision to each row.")
    export.add_argument("model", type=Path, metavar="MODEL", help="The model.skops that compare saved.")
    export.add_argument("--to", choices=("sql",), default="sql", help="The language.")
    export.add_argument("--dialect", required=True, choices=("sqlite", "duckdb", "postgres"))
    export.add_argument("--table", required=True, metavar="NAME", help="The table or view of new rows.")
    export.add_argument("--schema", metavar="NAME", help="The schema that the table is in.")
    export.add_argument("--column", metavar="NAME", help="A name for the new column, in place of decision.")

    for name in ANALYST_COMMANDS:
        add_options(commands.choices[name], name)

    command("init", "Write a study that snakemake can run.").add_argument("folder", type=Path, metavar="DIR")

    # With no prefix for options of its own, it leaves every word to Snakemake, --help too.
    commands.add_parser(
        "run", help="Run Snakemake, and show only progress and problems.", add_help=False, prefix_chars="\0"
    ).add_argument("arguments", nargs=argparse.REMAINDER)

    redraw = command(
        "redraw", "Make the figures, findings and LaTeX tables from result tables, without training."
    )
    redraw.add_argument("results", type=Path, metavar="RESULTS")
    redraw.add_argument("--out", required=True, type=Path, metavar="DIR")

    board = command("leaderboard", "Put a study's methods on the published leaderboard, without training.")
    board.add_argument("results", type=Path, metavar="RESULTS")
    board.add_argument(
        "--against", type=Path, metavar="OTHER", help="Other results, in place of the published."
    )
    board.add_argument("--out", required=True, type=Path, metavar="DIR")
    for drawing in (redraw, board):
        drawing.add_argument(
            "--width",
            type=float,
            metavar="INCHES",
            help="Of the figures and LaTeX tables, such as 3.25 for a column. By default, the study's.",
        )

    diff = command("diff", "Compare two studies' result tables. The status is 1 if they differ.")
    diff.add_argument("first", type=Path, metavar="RESULTS")
    diff.add_argument("second", type=Path, metavar="OTHER")
    diff.add_argument("--tolerance", type=float, default=1e-6, help="Relative. By default %(default)s.")
    return parser


def _with_marks_attached(argv: Sequence[str]) -> list[str]:
    """`--missing -999,-1` as one argument, since argparse would take the marks for an option."""
    attached: list[str] = []
    for argument in argv:
        if attached[-1:] == ["--missing"] and not re.match(r"--\w", argument):
            attached[-1] += f"={argument}"
        else:
            attached.append(argument)
    return attached


def _fits_c45(options: Options) -> bool:
    """Whether `compare` is sure to, as its default methods do."""
    return not (options.methods or options.action or options.monotone or options.scores) and options.jobs != 1


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    arguments = vars(build_parser().parse_args(_with_marks_attached(argv)))
    command = arguments.pop("command")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        with exit_on_signals():
            if command in ANALYST_COMMANDS:
                given = {name: arguments.pop(name) for name in ["target", *OPTIONS] if name in arguments}
                arguments["options"] = Options(command=shlex.join(["costbench", *argv]), **given)
            with compiling_meanwhile(command == "compare" and _fits_c45(arguments["options"])):
                return import_module(f"costbench.cli.{command}").run(**arguments) or 0
    except BrokenPipeError:  # As with `costbench predict ... | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except ModuleNotFoundError as error:
        message = f'{error.name} is not installed. In costbench\'s folder, run: pip install ".[analyst]"'
    except (InputError, OSError) as error:
        message = str(error)
    print(f"Error: {message}", file=sys.stderr)
    return 2
