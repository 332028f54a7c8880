"""A data set as the step `prepare` stores it, for all later jobs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from costbench.problems.problem import Problem
from costbench.problems.splits import Split


@dataclass(frozen=True)
class Prepared:
    """A named problem, and the splits of all repeats."""

    name: str
    problem: Problem
    splits: list[Split]
    rows: np.ndarray  # each row's position among the data rows of the file that it came from, from 0

    def save(self, path: Path) -> None:
        self.problem.save(
            path,
            name=self.name,
            rows=self.rows,
            train=np.packbits([split.train for split in self.splits], axis=1),
            test=np.packbits([split.test for split in self.splits], axis=1),
            positions=[(split.tested_before, split.repeat, split.number) for split in self.splits],
        )

    @staticmethod
    def read_name(path: Path) -> str:
        """The name alone, without loading the rows."""
        with np.load(path) as stored:
            return str(stored["name"].item())

    @classmethod
    def load(cls, path: Path) -> "Prepared":
        problem = Problem.load(path)
        with np.load(path) as stored:
            train = np.unpackbits(stored["train"], axis=1, count=len(problem.data.y)).view(bool)
            test = np.unpackbits(stored["test"], axis=1, count=len(problem.data.y)).view(bool)
            splits = [
                Split(train[i], test[i], *position) for i, position in enumerate(stored["positions"].tolist())
            ]
            return cls(stored["name"].item(), problem, splits, stored["rows"])
