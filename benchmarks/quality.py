"""`recommended`'s published costs against the release's, which were on the same folds and matrices."""

import io

import pandas as pd

from benchmarks.common import CONFIG, RELEASE, ROOT, Findings, git
from costbench.study.results.contrasts import geometric_mean

TABLE = "docs/results/full/summary.csv"
COST_MODEL = "uniform_zero_diagonal"


def run() -> Findings:
    now, then = (
        _relative_costs(file) for file in (ROOT / TABLE, io.BytesIO(git("show", f"{RELEASE}:{TABLE}")))
    )
    ratios = now["recommended"] / then["recommended"]
    # BagCost has not changed. Where its cost has, the data set is now read in another way.
    is_read_alike = (now["bagcost"] / then["bagcost"] - 1).abs() < 1e-6
    groups = {
        "all {} sets": ratios,
        "the {} sets that are still read alike": ratios[is_read_alike],
        "the {} sets that it was not tuned on": ratios.drop(CONFIG["datasets"]),
    }
    for which, own in groups.items():
        mean = geometric_mean(own)
        yield (
            f"`recommended`'s relative cost on {which.format(len(own))}, against {RELEASE}'s",
            f"{mean.estimate:.3f} ({mean.low:.3f} to {mean.high:.3f}); "
            f"median {own.median():.3f}; lower on {(own < 1).sum()}",
        )


def _relative_costs(file: object) -> pd.DataFrame:
    table = pd.read_csv(file).query("cost_model == @COST_MODEL")
    return table.pivot(index="dataset", columns="method", values="relative_cost")
