"""The arguments of every command. Each command's module is imported only when it runs."""

import argparse
import io
import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from costbench import __version__
from costbench.analyst.options import BOUNDS, DEFAULT_METHODS
from costbench.cli.terminal import exit_on_signals
from costbench.common.errors import InputError


def whole(least: int, most: int) -> Callable[[str], int]:
    """An argument type for whole numbers within bounds."""

    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most}")
        return int(text)

    return number


def names(text: str) -> list[str]:
    """An argument type for names separated by commas. A comma within a name is written \\,."""
    parts = (part.replace("\0", ",").strip() for part in text.replace("\\,", "\0").split(","))
    return [part for part in parts if part]


def build_parser() -> argparse.ArgumentParser:
    """The parser for all commands. Their options are the arguments of each one's `run`."""
    parser = argparse.ArgumentParser(
        prog="costbench", description="Find the classifier whose mistakes cost least."
    )
    parser.add_argument("--version", action="version", version=f"costbench {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    def add_list(to: argparse.ArgumentParser, option: str, summary: str, form: str = "A,B") -> None:
        to.add_argument(option, type=names, action="extend", default=[], metavar=form, help=summary)

    audit = command("audit", "Say a cost file back in words.")
    audit.add_argument("costs", type=Path, metavar="COSTS", help="a list, a grid or a Weka .cost file")

    compare = command("compare", "Cross-validate methods on your data and costs, and save the best.")
    compare.add_argument("data", type=Path, metavar="DATA", help="CSV, TSV, xlsx, Parquet, ARFF or .tab")
    compare.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    compare.add_argument("--costs", required=True, type=Path, help="a list, a grid or a Weka .cost file")
    compare.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="for the report, the model and tables"
    )
    compare.add_argument(
        "--methods",
        type=names,
        metavar="A,B",
        help=f"built-in ones, module.Class or file.py:name; default: {', '.join(DEFAULT_METHODS)}",
    )
    compare.add_argument("--save", metavar="METHOD", help="the method to save, whatever the results")
    add_list(compare, "--scores", "your own scores and their class, such as risk:bad", "COLUMN:CLASS")
    compare.add_argument(
        "--time", metavar="COLUMN", help="the time of the decision, or none; default: found by itself"
    )
    compare.add_argument("--test", type=Path, metavar="FILE", help="rows to test on, in place of folds")
    add_list(compare, "--drop", "columns not to predict from")
    add_list(compare, "--nominal", "columns of codes that only look like numbers")
    add_list(compare, "--trust", "columns that are known at the decision, though they look like leaks")
    compare.add_argument("--folds", type=whole(*BOUNDS["folds"]), help="default: 10, or 5 forward in time")
    compare.add_argument("--bags", type=whole(*BOUNDS["bags"]), default=50, help="default: %(default)s")
    compare.add_argument("--seed", type=whole(*BOUNDS["seed"]), default=0, help="default: %(default)s")
    compare.add_argument(
        "--jobs",
        type=whole(*BOUNDS["jobs"]),
        help="cores to use; default: as many as the table gains from and has memory for",
    )

    predict = command("predict", "Decide new rows with a saved model.")
    predict.add_argument("model", type=Path, metavar="MODEL", help="the model.skops that compare saved")
    predict.add_argument("data", type=Path, metavar="NEW_DATA")
    predict.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help=".csv, .csv.gz, .tsv, .parquet or .xlsx; default: standard output",
    )
    add_list(predict, "--keep", "more columns to copy to the output")
    predict.add_argument(
        "--raw", action="store_true", help="put no apostrophe before text that looks like a formula"
    )

    predict.add_argument("--costs", type=Path, help="decide by these costs, in place of the model's")

    evaluate = command("evaluate", "Find what a saved model cost on rows whose outcomes are now known.")
    evaluate.add_argument("model", type=Path, metavar="MODEL", help="the model.skops that compare saved")
    evaluate.add_argument("data", type=Path, metavar="DATA")
    evaluate.add_argument("--out", required=True, type=Path, metavar="DIR", help="for the report and tables")

    for judges in (compare, evaluate):
        judges.add_argument("--baseline", metavar="COLUMN", help="today's decisions, to measure against")
        judges.add_argument(
            "--group", metavar="COLUMN", help="who the case is, or none; default: found by itself"
        )
        judges.add_argument("--weight", metavar="COLUMN", help="how many cases each row stands for")
        judges.add_argument(
            "--shares",
            type=names,
            action="extend",
            metavar="CLASS=SHARE",
            help="the true shares of the classes, such as bad=0.07,good=0.93",
        )
        judges.add_argument("--per-year", type=float, metavar="CASES", help="quote money for a year")
        judges.add_argument("--currency", metavar="NAME", help="the unit of the costs, such as EUR")
    for uses_model in (predict, evaluate):
        uses_model.add_argument(
            "--force", action="store_true", help="use the model even on rows unlike the training rows"
        )
    for reads_costs in (audit, compare, predict):
        reads_costs.add_argument(
            "--rows", choices=["predicted", "action", "actual"], help="for a grid whose corner does not say"
        )
        add_list(reads_costs, "--classes", "the class order of a Weka .cost file")
    for decides in (compare, predict, evaluate):
        decides.add_argument(
            "--limit",
            type=names,
            action="extend",
            metavar="ACTION=N",
            help="the most rows that may get an action, such as call=500 or call=5%%",
        )
        add_list(decides, "--header", "names for the columns of a file that has none")
        add_list(decides, "--missing", "marks for a missing value, such as -999 or unknown")
    for reads_numbers in (audit, compare, predict, evaluate):
        reads_numbers.add_argument(
            "--decimal", choices=[".", ","], metavar="MARK", help=". or , where 1,234 is ambiguous"
        )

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
        "--against", type=Path, metavar="OTHER", help="other results, in place of the published"
    )
    board.add_argument("--out", required=True, type=Path, metavar="DIR")

    diff = command("diff", "Compare two studies' result tables. The status is 1 if they differ.")
    diff.add_argument("first", type=Path, metavar="RESULTS")
    diff.add_argument("second", type=Path, metavar="OTHER")
    diff.add_argument("--tolerance", type=float, default=1e-6, help="relative; default: %(default)s")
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


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    arguments = vars(build_parser().parse_args(_with_marks_attached(argv)))
    if arguments["command"] in ("compare", "evaluate"):  # Their reports record it.
        arguments["command_line"] = shlex.join(["costbench", *argv])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        with exit_on_signals():
            return import_module(f"costbench.cli.{arguments.pop('command')}").run(**arguments) or 0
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
