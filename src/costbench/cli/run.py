"""costbench run: run Snakemake, and show only its progress, warnings, failures and closing line."""

import sys
import time
from collections.abc import Iterable, Sequence
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

from costbench.cli.progress import showing
from costbench.cli.terminal import say
from costbench.common.errors import InputError
from costbench.workflow.runner.process import Line, Snakemake
from costbench.workflow.runner.progress import Progress
from costbench.workflow.runner.transcript import Transcript

_LOGS = Path(".snakemake/log")


def run(arguments: Sequence[str]) -> int:
    if not find_spec("snakemake"):
        raise InputError('snakemake is not installed. In costbench\'s folder, run: pip install ".[workflow]"')
    progress = Progress(time.monotonic)
    transcript = Transcript(progress)
    with Snakemake(arguments) as snakemake:
        # Whether jobs will run shows in the output. The arguments cannot tell, as a profile adds to them.
        output = snakemake.output()
        opening: list[Line] = []
        notices: list[str] = []
        for lines in output:
            opening += lines
            notices += _worth_showing(lines, transcript)
            if transcript.runs_jobs:
                _show(notices)
                _follow_jobs(snakemake, opening, output, transcript, progress)
                break
        else:
            _report_without_jobs(snakemake, opening, notices)
    return snakemake.status


def _follow_jobs(
    snakemake: Snakemake,
    opening: list[Line],
    output: Iterable[list[Line]],
    transcript: Transcript,
    progress: Progress,
) -> None:
    """Snakemake's own log lacks what jobs print, and is named only at the end, so this keeps another."""
    _LOGS.mkdir(parents=True, exist_ok=True)
    path = _LOGS / f"{datetime.now():%Y-%m-%dT%H%M%S.%f}.costbench.log"
    _show([f"Running. The full log is {path}"])
    with path.open("wb", buffering=0) as log:
        log.writelines(line.data for line in opening)
        with showing(progress) as update:
            for lines in output:
                log.writelines(line.data for line in lines)
                if snakemake.stopped_by:  # The jobs that we interrupt are no failures to show.
                    break
                _show(_worth_showing(lines, transcript))
                update()
        if snakemake.stopped_by:
            _show(["Stopping. The same command will carry on from the finished jobs."])
            log.writelines(line.data for lines in output for line in lines)
        elif snakemake.status:
            _show([f"The run failed. The full log is {path}"])


def _report_without_jobs(snakemake: Snakemake, lines: list[Line], notices: list[str]) -> None:
    """A dry run, --help and the like are passed on whole. An error or an idle run loses its preamble."""
    if snakemake.stopped_by:
        return
    is_whole = snakemake.status == 0 and not any(text.startswith("Nothing to be done") for text in notices)
    for line in lines:
        if line.is_stdout or is_whole:
            stream = sys.stdout if line.is_stdout else sys.stderr
            stream.buffer.write(line.data)
            stream.buffer.flush()
    if not is_whole:
        _show(notices)


def _worth_showing(lines: Iterable[Line], transcript: Transcript) -> list[str]:
    shown = []
    for line in lines:
        read = transcript.read_stdout if line.is_stdout else transcript.read_stderr
        shown += read(line.text)
    return shown


def _show(texts: Iterable[str]) -> None:
    say((text.expandtabs() for text in texts), sys.stderr)
