"""What a comparison will run. All that can be refused or warned of is found here, before any training."""

from dataclasses import dataclass, replace

import numpy as np

from costbench.analyst.contenders import method_to_save, suitable_methods
from costbench.analyst.folding import Folding, fold
from costbench.analyst.inputs import Inputs
from costbench.analyst.options import Running
from costbench.data.giveaways import giveaway_warnings
from costbench.data.problem import Problem
from costbench.errors import counted
from costbench.evaluation.cross_validation import split_seed
from costbench.learning.splits import Split, rows_tested
from costbench.learning.training import Training, TrainingSettings
from costbench.methods.contracts import Method


@dataclass(frozen=True)
class Setup:
    """A comparison that is ready to run."""

    inputs: Inputs
    running: Running
    methods: list[Method]  # An exact tie goes to the earlier, which is the simpler.
    folding: Folding
    save: str | None  # the method that the user has chosen
    doubts: list[str]  # the warnings that could undo the saving
    warnings: list[str]  # all of them

    @property
    def splits(self) -> list[Split]:
        return self.folding.splits

    @property
    def settings(self) -> TrainingSettings:
        return TrainingSettings(int(self.running.bags))

    def method(self, name: str) -> Method:
        return next(method for method in self.methods if method.name == name)

    def problem_of(self, method: Method) -> Problem:
        """The rows as a method sees them."""
        if method.reads_scores and self.inputs.scores:
            return replace(self.folding.problem, data=self.inputs.scores.data)
        return self.folding.problem

    @property
    def final_rows(self) -> np.ndarray:
        """The positions of the rows that a saved model learns from: all but a test file's."""
        split = self.splits[0]
        return np.flatnonzero(split.train) if self.folding.has_test_file else np.arange(len(split.train))

    def final_training(self, method: Method) -> Training:
        """With a test file it gives the very model that was tested."""
        problem, seed = self.problem_of(method), int(self.running.seed)
        if self.folding.has_test_file:
            return Training(problem.for_training(self.final_rows), split_seed([seed], 0), self.settings)
        return Training(problem, seed, self.settings)


def set_up(inputs: Inputs, asked: list[Method] | None, running: Running) -> Setup:
    """Choose the methods and the folds."""
    folding = fold(inputs, running.folds, int(running.seed))
    methods, method_warnings = suitable_methods(inputs, asked, running.save)
    save = None if running.save is None else method_to_save(running.save, methods)

    data = inputs.labelled.dataset
    doubts = [*giveaway_warnings(data), *folding.doubts]
    if inputs.scores and not inputs.has_only_scores:
        doubts += giveaway_warnings(inputs.scores.data)
    tested = rows_tested(folding.splits)
    if inputs.current:
        doubts += inputs.current.warnings(inputs.costs, tested)
    warnings = inputs.warnings + folding.warnings + method_warnings
    counts = np.bincount(data.y[tested], minlength=len(data.classes))
    among = "" if len(tested) == len(data.y) else " among those tested"
    for name, count in zip(data.classes, counts, strict=True):
        if count < (len(folding.splits) if len(tested) == len(data.y) else 10):
            rows = counted(count, "row")
            warnings.append(
                f"The class {name!r} has only {rows}{among}, so the cost of its mistakes is poorly measured."
            )
    return Setup(inputs, running, methods, folding, save, doubts, warnings + doubts)
