"""A finished study's results folder, opened from Python."""

import json
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from costbench.common.errors import InputError, check_choice, listing
from costbench.evaluation.held_out import HeldOut
from costbench.methods.contracts import CostFreeMethod
from costbench.problems.splits import rows_tested
from costbench.study.experiments.recipes import Recipe
from costbench.study.experiments.scenarios import Batch, Experiment
from costbench.study.experiments.tally import split_names
from costbench.study.results.folder import Results
from costbench.study.results.folder_checks import check_study
from costbench.study.results.tables import COLUMNS, WORK_INDEX
from costbench.workflow.work_files.archive import read_notes
from costbench.workflow.work_files.batches import read_batches
from costbench.workflow.work_files.prepared import Prepared
from costbench.workflow.work_files.records import StoredRecords


@dataclass(frozen=True)
class _WorkFiles:
    """One data set's work files."""

    prepared: Prepared
    store: StoredRecords
    matrices: Path


class StudyResults:
    """A study's result tables, and what each method said of each tested row. `load_study` returns one.

    Attributes
    ----------
    datasets, methods, cost_models : list of str
        The study's own. `methods` includes those that were trained only as baselines.
    """

    def __init__(self, results: Results) -> None:
        self._results = results
        self._work: dict[str, _WorkFiles] = {}
        self.datasets = results.datasets
        self.methods = list(results.labels)
        self.cost_models = results.cost_models

    def table(self, name: str) -> pd.DataFrame:
        """The result table of that `name`, such as "summary" or "folds"."""
        return self._results.table(check_choice(name.removesuffix(".csv"), "table", COLUMNS))

    def probabilities(self, dataset: str, method: str) -> pd.DataFrame:
        """A `method`'s class probabilities for the tested rows of a `dataset`.

        The columns are row, repeat, fold and actual, and then one for each class. `row` counts the data
        rows of the set's file from 0.
        """
        work = self._work_of(dataset)
        found = work.store.methods[check_choice(method, "method", work.store.methods)]
        if not (isinstance(found, CostFreeMethod) and found.is_scored):
            raise InputError(f"{method} has no probabilities of its own. Ask for its decisions.")
        records = list(work.store.estimates(method))
        values = np.concatenate([np.asarray(record.probabilities) for record in records])
        return _with_rows(pd.DataFrame(values, columns=work.prepared.problem.data.classes), work.prepared)

    def decisions(
        self, dataset: str, method: str, cost_model: str | None = None, matrix: int = 0
    ) -> pd.DataFrame:
        """A `method`'s decisions for the tested rows of a `dataset`, under one `matrix` of a `cost_model`.

        The columns are row, repeat, fold, actual, decision and cost. The cost model may be left out
        where the data set has only one.
        """
        work = self._work_of(dataset)
        batch = self._batch(dataset, cost_model, matrix)
        scenario = matrix - batch.first
        records: list[HeldOut] = list(
            work.store.records(check_choice(method, "method", work.store.methods), batch)
        )
        decisions = np.concatenate([record.decisions[scenario] for record in records])
        tested = rows_tested(work.prepared.splits)
        costs = batch.costs.scenario(scenario).for_rows(tested)
        (paid,) = costs.realised(work.prepared.problem.data.y[tested]).paid(decisions[None])
        columns = {"decision": np.array(costs.actions)[decisions], "cost": paid}
        return _with_rows(pd.DataFrame(columns), work.prepared)

    def _batch(self, dataset: str, cost_model: str | None, matrix: int) -> Batch:
        counts = self._results.table("degeneracy", dataset=dataset).set_index("cost_model")["matrices"]
        if cost_model is None and len(counts) != 1:
            raise InputError(f"Name a cost_model. Those of {dataset} are {listing(counts.index)}.")
        name = check_choice(cost_model or counts.index[0], "cost model", counts.index)
        if matrix not in range(counts[name]):
            raise InputError(
                f"The matrices of {name} are numbered from 0 to {counts[name] - 1}, not {matrix!r}."
            )
        return next(
            batch
            for batch in read_batches(self._work_of(dataset).matrices)
            if (batch.experiment, batch.cost_model) == (Experiment.COMPARISON, name)
            and matrix < batch.first + len(batch.costs)
        )

    def _work_of(self, dataset: str) -> _WorkFiles:
        if check_choice(dataset, "data set", self.datasets) not in self._work:
            folder = self._results.folder
            try:
                scores = folder / json.loads((folder / WORK_INDEX).read_text(encoding="utf-8"))[dataset]
                self._work[dataset] = _read_work(scores)
            except FileNotFoundError as error:
                raise InputError(
                    f"{folder} has its tables, but not the work file {error.filename}. Run the study again."
                ) from None
            except (BadZipFile, EOFError, KeyError, ValueError) as error:
                raise InputError(
                    f"{folder / WORK_INDEX}, or a work file of {dataset} that it leads to, is damaged "
                    f"({error!r:.200}). Delete {folder / 'work'}, and run the study again."
                ) from None
        return self._work[dataset]


def load_study(folder: Path | str = "results") -> StudyResults:
    """Open the results `folder` of a finished study. It trains nothing, and runs none of the methods' code.

    Examples
    --------
    >>> study = load_study("results")  # doctest: +SKIP
    >>> study.probabilities("glass", "bagcost")  # doctest: +SKIP
    """
    results = Results(folder)
    check_study(results, ["datasets", "methods", "ranks"])  # The others are read when they are asked for.
    return StudyResults(results)


def _read_work(scores: Path) -> _WorkFiles:
    notes = read_notes(scores)
    (data,), (matrices,), predictions = (
        [scores.parent / path for path in notes[kind]] for kind in ("data", "matrices", "predictions")
    )
    prepared = Prepared.load(data)
    methods = [Recipe.from_plain(plain).method for plain in notes["recipes"]]
    return _WorkFiles(prepared, StoredRecords(predictions, prepared, methods), matrices)


def _with_rows(answers: pd.DataFrame, prepared: Prepared) -> pd.DataFrame:
    """All splits' answers, end to end, with the columns that say whose they are. They come in row order."""
    data = prepared.problem.data
    tested = rows_tested(prepared.splits)
    sizes = [split.test.sum() for split in prepared.splits]
    rows = pd.DataFrame(split_names(prepared.splits)).loc[np.repeat(np.arange(len(sizes)), sizes)]
    rows = rows.reset_index(drop=True).assign(actual=np.array(data.classes)[data.y[tested]])
    rows.insert(0, "row", prepared.rows[tested])
    order = np.lexsort((rows["row"], rows["repeat"]))
    return pd.concat([rows, answers], axis=1).iloc[order].reset_index(drop=True)
