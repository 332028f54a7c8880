"""`recommended`'s published costs against the release's, which were on the same folds and matrices."""

import io

import pandas as pd

from benchmarks.common import CONFIG, RELEASE, ROOT, Findings, git
from costbench.study.contrasts import geometric_mean

TABLE = "docs/results/full/summary.csv"
COST_MODEL = "uniform_zero_diagonal"


def run() -> Findings:
    now, then = (
        _relative_costs(file) for file in (ROOT / TABLE, io.BytesIO(git("show", f"{RELEASE}:{TABLE}")))
    )
    if not ((now["bagcost"] / then["bagcost"] - 1).abs() < 1e-6).all():
        raise SystemExit(
            "BagCost's costs differ, so the two studies did not have the same folds and matrices."
        )
    ratios = now["recommended"] / then["recommended"]
    for which, own in (("all", ratios), ("the untuned", ratios.drop(CONFIG["datasets"]))):
        mean = geometric_mean(own)
        yield (
            f"`recommended`'s relative cost on {which} {len(own)} sets, against {RELEASE}'s",
            f"{mean.estimate:.3f} ({mean.low:.3f} to {mean.high:.3f}); "
            f"median {own.median():.3f}; lower on {(own < 1).sum()}",
        )


def _relative_costs(file: object) -> pd.DataFrame:
    table = pd.read_csv(file).query("cost_model == @COST_MODEL")
    return table.pivot(index="dataset", columns="method", values="relative_cost")
