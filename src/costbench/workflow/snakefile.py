"""What the Snakefile does around its jobs: reading the config, starting a step, and the closing line."""

import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from costbench.common.errors import InputError
from costbench.common.files import write_text
from costbench.study.results.overwriting import check_pages, check_tables
from costbench.workflow.forking import SERVERS, ForkServer, server_of
from costbench.workflow.planning.plan import Plan

# An escape sequence, or a character that cmd.exe acts on. JSON has these only within its strings.
_ESCAPE_OR_OPERATOR = re.compile(r'\\[\\"]|[&|<>^%!]')

_CHANGE_MARKER = Path(".snakemake/costbench/changed")
_FORK_SERVERS = {name: ForkServer() for name in SERVERS}


def command_line(words: Sequence[str]) -> str:
    """The words as one line, quoted for this system's shell."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def escape_json_for_cmd(text: str) -> str:
    """The same JSON, with `\\u` escapes for what cmd.exe would act on.

    No quoting would do, since cmd.exe takes each quote within an argument for the start or end of one.
    """
    return _ESCAPE_OR_OPERATOR.sub(lambda found: f"\\u{ord(found[0][-1]):04x}", text)


@contextmanager
def _exit_on_bad_input() -> Iterator[None]:
    """A mistake in a config ends Snakemake with its message, and no traceback."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from None


def plan_study(config: Mapping[str, Any], home: object) -> Plan:
    """Check a config, and plan its jobs.

    `home` is the Snakefile's folder. Its own config fills the gaps in one that a module was given.
    """
    folder = Path(str(home)) / "config"
    defaults = yaml.safe_load((folder / "config.yaml").read_text(encoding="utf-8"))
    with _exit_on_bad_input():
        return Plan(defaults | dict(config), folder / "catalogue.tsv")


def check_results_folder(folder: str) -> None:
    """End Snakemake before it deletes a file that has a result's name, but that no study wrote."""
    with _exit_on_bad_input():
        check_tables(Path(folder), writer="the study", setting="results_dir")
        check_pages(Path(folder), writer="the study", setting="results_dir")


@dataclass(frozen=True)
class Command:
    """The start of the command that runs a module of `steps`. `script:` fails on a space in a path.

    Snakemake does not track a parameter of this type, and must not: the keys say what is out of date,
    and moving the environment changes no result.
    """

    step: str
    settings: str  # as JSON
    runs_user_code: bool = False  # It gets a new process, since not every library survives a fork.

    def __str__(self) -> str:
        settings = escape_json_for_cmd(self.settings)
        prefix = [] if self.runs_user_code else _FORK_SERVERS[server_of(self.step)].prefix
        return command_line([*prefix, sys.executable, "-P", "-m", "costbench.workflow", self.step, settings])


def change_marker(renew: bool) -> str:
    """A file that is newer than all results if `renew` is set, and so puts those that need it out of date.

    Snakemake does not make a missing file while all that depends on it looks current. It knows better only
    from its own records, which a copied folder or an upgrade can lack.
    """
    if renew or not _CHANGE_MARKER.exists():
        write_text(_CHANGE_MARKER, str(time.time()))
    return str(_CHANGE_MARKER)


def closing_line(stamp: str, wanted: Iterable[str], findings: str, figures: str) -> str:
    """A run's last message. The study is finished if all `wanted` files are as new as the `stamp`."""
    files = [Path(name) for name in (stamp, *wanted)]
    times = [file.stat().st_mtime for file in files if file.exists()]
    if len(times) == len(files) and min(times) == times[0]:
        return f"The findings are in {findings}, and the figures in {figures}/."
    return "The study is not finished: only what you asked for was made. The target `all` makes the rest."


def start_fork_servers(workflow: Any) -> None:
    """In a run on one machine, let the jobs share their imports. A cluster's start elsewhere."""
    if workflow.local_exec:
        for server in _FORK_SERVERS.values():
            server.start()


def lift_rate_limit(workflow: Any) -> None:
    """Turn off Snakemake's limit on the rate of submissions, in a run on one machine.

    The limit keeps a timer firing for every job that has ever run, which in a long study takes a fifth
    of a core. No flag turns it off, and a Snakemake without these attributes is left as it is.
    """
    with suppress(AttributeError):
        if workflow.local_exec:
            workflow.scheduler.job_rate_limiter = None
