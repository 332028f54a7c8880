"""How long a study would take on more cores, from Snakemake's records of a run on one.

Each free core gets the ready job that came first in that run. Three things stay serial: the time before the
first job and after the last, Snakemake's work between two jobs, and a fork server's loading of a step.
"""

import base64
import heapq
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from costbench.workflow.forking import SERVERS, server_of


@dataclass(frozen=True)
class Job:
    """A job of one thread, as all of the default study's are."""

    step: str
    seconds: float
    needs: frozenset[int]  # other jobs, by their positions
    bookkeeping: float = 0  # Snakemake's seconds from this job's end to the next one's start


def recorded_jobs(folder: Path) -> list[Job]:
    """The jobs of a new study's only run, which was on one core, in the order in which they started."""
    records = folder / ".snakemake/metadata"
    outputs = defaultdict(dict)  # by a job's command: the record of each file that it made
    for file in filter(Path.is_file, records.rglob("*")):
        encoded = "".join(file.relative_to(records).parts).replace(
            "@", ""
        )  # A long name is cut into folders.
        record = json.loads(file.read_bytes())
        outputs[record["shellcmd"]][base64.urlsafe_b64decode(encoded).decode()] = record

    starts = {command: min(r["starttime"] for r in made.values()) for command, made in outputs.items()}
    commands = sorted(starts, key=starts.get)
    maker = {name: position for position, command in enumerate(commands) for name in outputs[command]}
    jobs = []
    for command, following in zip(commands, [*commands[1:], None], strict=True):
        made = list(outputs[command].values())
        end = max(record["endtime"] for record in made)
        step = re.search(r"-m costbench\.workflow (\w+)", command)[1]
        needs = frozenset(maker[name] for name in made[0]["input"] if name in maker)
        jobs.append(Job(step, end - starts[command], needs, starts.get(following, end) - end))
    return jobs


def predicted_seconds(
    jobs: Sequence[Job], one_core: float, loading: Mapping[str, float], cores: int
) -> float:
    """`one_core` is the whole time of the recorded run. `loading` is part of each step's first job there."""
    seconds = [job.seconds for job in jobs]
    steps = [job.step for job in jobs]
    for step, load in loading.items():
        seconds[steps.index(step)] -= load

    to_load = dict(loading)
    waiting = dict(enumerate(jobs))
    running: list[tuple[float, int]] = []  # a heap of each job's end and position
    done: set[int] = set()
    is_free_at = dict.fromkeys(SERVERS, 0.0)
    now = 0.0
    while waiting or running:
        ready = [position for position, job in waiting.items() if job.needs <= done]
        for position in ready[: cores - len(running)]:
            step = waiting.pop(position).step
            start = is_free_at[server_of(step)] = max(now, is_free_at[server_of(step)]) + to_load.pop(step, 0)
            heapq.heappush(running, (start + seconds[position], position))
        end, position = heapq.heappop(running)
        now = max(now, end) + jobs[position].bookkeeping
        done.add(position)
    before_and_after = one_core - sum(job.seconds + job.bookkeeping for job in jobs)
    return before_and_after + now
