"""costbench run: run Snakemake, and show only its progress, warnings, failures and closing line.

Snakemake runs in this process, so a logging handler gets its events as records. A logger plug-in would get
them later and on another thread, from which it could neither redirect the first job nor handle a signal.
"""

import io
import logging
import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

from costbench.cli.jobs import Interruption, capturing_output
from costbench.cli.progress import Progress, showing
from costbench.cli.terminal import say
from costbench.common.errors import InputError

try:
    import snakemake.cli
    import snakemake.exceptions
    import snakemake.logging
    from snakemake_interface_logger_plugins.common import LogEvent
except ModuleNotFoundError:
    raise InputError(
        'snakemake is not installed. In costbench\'s folder, run: pip install ".[workflow]"'
    ) from None

_LOGS = Path(".snakemake/log")


def run(arguments: Sequence[str]) -> int:
    """Give this process over to Snakemake with these arguments, and return its exit status."""
    sys.argv = ["snakemake", *arguments]  # Snakemake reads its own name and arguments here.
    parsed = _parse()
    if parsed is None:
        snakemake.cli.main()  # It exits.
        return 0
    parser, options = parsed
    options.quiet = None  # It would hold back the events that progress is counted from.
    os.environ.update(PYTHONUNBUFFERED="1", PYTHONIOENCODING="utf-8")  # for the jobs, whose lines we read

    reporter = Reporter(options.show_failed_logs)
    # Snakemake clears the handlers of its logger, `snakemake.logging`, but records go on to the parent's.
    logging.getLogger("snakemake").addHandler(reporter)
    snakemake.logging.logger.addFilter(_remove_console_handler)
    succeeded = False
    try:
        succeeded = snakemake.cli.args_to_api(options, parser)
    except Exception as error:
        snakemake.exceptions.print_exception(error)
    except KeyboardInterrupt:
        if not reporter.interruption.signal:
            raise
    finally:
        reporter.finish(succeeded)
    if reporter.interruption.signal:
        return 128 + reporter.interruption.signal
    return 0 if succeeded else 1


def _parse() -> tuple[ArgumentParser, Namespace] | None:
    """Snakemake's parser and options, or None if it should answer in full: a dry run, --help or a mistake."""
    unseen = io.StringIO()
    with suppress(Exception, SystemExit), redirect_stdout(unseen), redirect_stderr(unseen):
        parser, options = snakemake.cli.parse_args(None)
        return None if options.dryrun else (parser, options)
    return None


def _remove_console_handler(_record: logging.LogRecord) -> bool:
    """This is a filter, since nothing else runs between that handler's being added and its first use."""
    logger = snakemake.logging.logger
    for handler in list(logger.handlers):
        if isinstance(handler, snakemake.logging.ColorizingTextHandler):
            logger.removeHandler(handler)
    return True


class Reporter(logging.Handler):
    """Shows Snakemake's warnings, errors and progress, and writes all of its records to a log.

    Snakemake's own log lacks what jobs print, and is named only at the end, so this keeps another.
    """

    def __init__(self, show_failed_logs: bool) -> None:
        super().__init__()
        self.setFormatter(snakemake.logging.DefaultFormatter(quiet=None, show_failed_logs=show_failed_logs))
        self._progress = Progress(time.monotonic)
        self.interruption = Interruption()
        self._log_path = _LOGS / f"{datetime.now():%Y-%m-%dT%H%M%S.%f}.costbench.log"
        self._folder = Path.cwd()  # Snakemake may change it.
        self._screen: TextIO = sys.stderr
        self._log: TextIO | None = None  # It is opened once there are jobs to run.
        self._preamble: list[tuple[int, str]] = []  # each record until then: its level and its text
        self._warnings: set[str] = set()
        self._has_said_stopping = False
        self._while_jobs_run = ExitStack()

    def emit(self, record: logging.LogRecord) -> None:
        """Log a record, count the job that it is about, and show it if it is a warning or an error."""
        if self._log is None and vars(record).get("event") == LogEvent.RUN_INFO:
            self._begin(vars(record)["stats"])
        try:
            text = str(self.format(record))
            self._count(vars(record))
            if self.interruption.signal:  # The jobs that we interrupt are no failures to show.
                self._say_stopping()
            elif record.levelno >= logging.WARNING:
                self._show(text)
            if self._log is None:
                self._preamble.append((record.levelno, text))
            elif text:
                self._log.write(f"{text}\n")
        except Exception:  # Raised on one of Snakemake's threads, it would leave the run hanging.
            self.handleError(record)

    def finish(self, succeeded: bool) -> None:
        """Give the terminal back, and say how the run ended."""
        self._while_jobs_run.close()
        self._screen = sys.stderr
        if self.interruption.signal:
            self._say_stopping()
        elif self._log is not None and not succeeded:
            self._show(f"The run failed. The full log is {self._log_path}")
        elif self._log is None and succeeded:
            # Without jobs, as after --unlock or --report, Snakemake's messages are the answer.
            messages = [text for level, text in self._preamble if level < logging.WARNING]
            idle = [text for text in messages if text.startswith("Nothing to be done")]
            self._show("\n".join(idle or messages))

    def _begin(self, jobs_by_rule: dict[str, int]) -> None:
        """Take over the output and the signals. Snakemake starts no job until this returns."""
        self._progress.expect({rule: count for rule, count in jobs_by_rule.items() if rule != "total"})
        self._show(f"Running. The full log is {self._log_path}")
        (self._folder / _LOGS).mkdir(parents=True, exist_ok=True)
        enter = self._while_jobs_run.enter_context
        path = self._folder / self._log_path
        self._log = enter(path.open("a", buffering=1, encoding="utf-8", errors="backslashreplace"))
        self._log.writelines(f"{text}\n" for _, text in self._preamble)
        self._screen = enter(showing(self._progress))
        enter(capturing_output(self._log, self._show_job_line))
        enter(self.interruption)

    def _count(self, record: dict[str, Any]) -> None:
        match record.get("event"):
            case LogEvent.JOB_INFO:
                if record["jobid"] in self._progress.failed:
                    self._show(f"Trying job {record['jobid']} again.")
                self._progress.start(record["jobid"], record["rule_name"])
            case LogEvent.JOB_FINISHED:
                self._progress.finish(record["job_id"])
            case LogEvent.JOB_ERROR:
                self._progress.fail(record["jobid"])

    def _show_job_line(self, line: str) -> None:
        """Show a line of standard error: each warning once, and nothing from the jobs that we interrupt."""
        if line in self._warnings or self.interruption.signal:
            return
        if line.startswith("Warning: "):
            self._warnings.add(line)
        self._show(line)

    def _say_stopping(self) -> None:
        if not self._has_said_stopping:
            self._has_said_stopping = True
            self._show("Stopping. The same command will carry on from the finished jobs.")

    def _show(self, text: str) -> None:
        with suppress(OSError):  # After a hang-up there is no terminal, and the jobs must still be stopped.
            say(text.expandtabs().splitlines(), self._screen)
