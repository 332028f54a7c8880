"""`recommended`'s CPU time on the default sets, in scikit-learn forests of 200 trees."""

import sys
from functools import partial
from statistics import geometric_mean

from sklearn.ensemble import RandomForestClassifier

from benchmarks.common import Findings, Fold, default_folds, seconds
from costbench.learners.training import Training
from costbench.methods.built_in import METHODS

SMALL = 1_000  # rows


def ours(fold: Fold) -> None:
    METHODS["recommended"].estimate(Training(fold.training.problem, 0)).probabilities(fold.test_rows)


def peer(fold: Fold) -> None:
    encoder, data = fold.training.encoder, fold.training.data
    forest = RandomForestClassifier(200, random_state=0).fit(encoder(data.X), data.y)
    forest.predict_proba(encoder(fold.test_rows))


def run() -> Findings:
    folds = default_folds()
    ours(folds["iris"])  # imports and compilation
    ratios = {
        name: seconds(partial(ours, fold), 3) / seconds(partial(peer, fold), 3)
        for name, fold in folds.items()
    }
    print({name: round(ratio, 2) for name, ratio in ratios.items()}, file=sys.stderr)
    small = {name: ratio for name, ratio in ratios.items() if len(folds[name].problem.data.y) <= SMALL}
    for which, own in (
        (f"the {len(small)} sets of up to {SMALL:,} rows", small),
        (f"all {len(ratios)} default sets", ratios),
    ):
        worst = max(own, key=own.__getitem__)
        yield (
            f"`recommended` in 200-tree forests, on {which}: geometric mean; worst",
            f"{geometric_mean(own.values()):.2f}; {own[worst]:.2f} ({worst})",
        )
