"""Training sets from arrays, and how near a method comes to their true probabilities."""

import numpy as np

from costbench.learners.training import Training, TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.problems.problem import Column, Dataset, Problem


def training_on(X, y, levels=None, weights=None, **problem):
    """`levels` has the number of levels of each nominal column."""
    levels = {j: tuple(range(count)) for j, count in (levels or {}).items()}
    columns = tuple(Column(f"x{j}", levels.get(j)) for j in range(X.shape[1]))
    data = Dataset(X.astype(float), y, columns, tuple(map(str, range(y.max() + 1))))
    return Training(Problem(data, **problem), 0, TrainingSettings(10), weights)


def distance_from_truth(method, X, truth, n_training, **options):
    """The root mean square error of the probabilities, on the rows that are not trained on."""
    y = (np.random.default_rng(1).random(len(truth)) < truth).astype(int)
    model = METHODS[method].estimate(training_on(X[:n_training], y[:n_training], **options))
    return np.sqrt(np.mean((model.probabilities(X[n_training:])[:, 1] - truth[n_training:]) ** 2))
