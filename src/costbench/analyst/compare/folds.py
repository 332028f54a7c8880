"""Running a comparison's folds side by side, in threads or in processes."""

import multiprocessing
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from costbench.analyst.compare.setup import Setup
from costbench.common.threads import Item, Result, map_in_threads, one_blas_thread
from costbench.evaluation.cross_validation import Task, predict_split, split_training
from costbench.evaluation.held_out import HeldOut
from costbench.learners.training import Training, TrainingSettings
from costbench.problems.problem import Problem
from costbench.problems.splits import Split


class Step(NamedTuple):
    """One method's work on one fold."""

    fold: int  # its position among the splits
    method: str
    seconds: float


def run_folds(
    setup: Setup, step_done: Callable[[Step], object]
) -> tuple[Mapping[str, Sequence[HeldOut]], Mapping[int, Training]]:
    """By method, a record for each split. And by split, the training sets that are to be kept."""
    at_once = min(setup.cores, len(setup.splits))
    settings = replace(setup.settings, threads=setup.cores // at_once)
    alike = defaultdict(list)  # Methods that read the same columns share their training.
    for method in setup.trained_methods:
        alike[method.reads_scores, method.takes_table].append(method)
    work = [(setup.problem_of(each[0]), Task("", setup.inputs.costs, each)) for each in alike.values()]
    run_split = partial(_run_split, work, settings, setup.options.seed)
    folds = list(enumerate(setup.splits))
    to_keep = {split.number for split in setup.splits_to_keep}
    kept = {}

    def keep(problem: Problem, split: Split, training: Training) -> None:
        if split.number in to_keep and problem is setup.split_plan.problem:
            kept[split.number] = training

    if setup.has_only_built_in_methods:  # They release Python's lock as they work.
        with one_blas_thread():
            by_split = map_in_threads(lambda fold: run_split(fold, step_done, keep), folds, at_once)
    elif at_once == 1:
        by_split = [run_split(fold, step_done) for fold in folds]
    else:
        by_split = []
        for records, steps in _map_in_processes(partial(_with_steps, run_split), folds, at_once):
            by_split.append(records)
            for step in steps:
                step_done(step)
    return {records[0].method: records for records in zip(*by_split, strict=True)}, kept


def _run_split(
    work: list[tuple[Problem, Task]],
    settings: TrainingSettings,
    seed: int,
    fold: tuple[int, Split],
    step_done: Callable[[Step], object],
    keep: Callable[[Problem, Split, Training], object] = lambda *_: None,
) -> list[HeldOut]:
    position, split = fold
    records: list[HeldOut] = []
    start = time.perf_counter()
    for problem, task in work:
        training = split_training(problem, split, settings, [seed])
        keep(problem, split, training)
        for record in predict_split(problem, split, training, [task]):
            records.append(record)
            step_done(Step(position, record.method, time.perf_counter() - start))
            start = time.perf_counter()
    return records


def _with_steps(run_split: Callable[..., list[HeldOut]], fold: object) -> tuple[list[HeldOut], list[Step]]:
    """For another process, which cannot report its steps as it goes."""
    steps: list[Step] = []
    return run_split(fold, steps.append), steps


def _map_in_processes(
    work: Callable[[Item], Result], items: Iterable[Item], at_once: int
) -> Iterable[Result]:
    """As `map`, in processes. They end with the one that started them, however it ends."""
    from joblib.parallel import get_active_backend
    from sklearn.utils.parallel import Parallel, delayed  # Only a user's own methods need scikit-learn.

    reading_end, _ = _lifeline()
    # A caller may have chosen a backend, such as multiprocessing, that cannot give its results one by one.
    backend = None if get_active_backend()[0].supports_return_generator else "loky"
    parallel = Parallel(
        at_once, backend, return_as="generator", initializer=_watch_parent, initargs=(reading_end,)
    )
    return parallel(delayed(work)(item) for item in items)


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that is never written to. The system closes it when this process ends, even by SIGKILL.

    One serves all pools, since joblib keeps its workers between them.
    """
    return multiprocessing.Pipe(duplex=False)


def _watch_parent(lifeline: Any) -> None:
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()


def _exit_when_closed(lifeline: Any) -> None:
    with suppress(EOFError):
        lifeline.recv_bytes()
    os._exit(1)  # sys.exit would end only this thread.
