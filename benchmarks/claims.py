"""python -m benchmarks.claims OUT.csv: how often `compare` claims a saving that is not there.

Each run draws a table from a source whose probabilities are known, so the saved model's true cost is known.
"""

import argparse
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special  # Not its functions: a worker would look for them in `__main__`.

from benchmarks.traps import OFFER_COSTS, TRAPS, TWINS, Trap
from costbench import ComparisonResult, CostMatrix, InputError, compare
from costbench.common.files import write_csv
from costbench.data.catalogue import read_catalogue
from costbench.data.download import fetch
from costbench.data.load import load_source
from costbench.problems.frames import decode_frame

ROOT = Path(__file__).parents[1]
FRESH_ROWS = 40_000
N_COLUMNS = 4
COUNTED = [
    "looked_cheaper",
    "claimed",
    "false_claims",
    "overstated",
    "harmful_models",
    "asked",
    "false_claims_unchecked",
]


@dataclass(frozen=True)
class Setting:
    """Two classes of Gaussians, `distance` apart in the first column. A false alarm costs 1."""

    name: str
    n_rows: int
    share: float  # of the class "bad"
    distance: float
    miss: float  # its cost, or with `has_amounts` its mean cost
    has_amounts: bool = False
    copies: int = 1
    sampled_share: float | None = None
    has_baseline: bool = False  # It is the best rule that there is, so every claim over it is false.

    def draw(self, n_rows: int, share: float, rng: np.random.Generator) -> pd.DataFrame:
        is_bad = rng.permutation(n_rows) < round(share * n_rows)
        table = pd.DataFrame(rng.normal(size=(n_rows, N_COLUMNS))).add_prefix("x")
        table["x0"] += self.distance * is_bad
        table["amount"] = rng.lognormal(-1.125, 1.5, n_rows) if self.has_amounts else 1.0
        table["today"] = np.where(self.true_costs(table).argmin(axis=1), "good", "bad")
        return table.assign(outcome=np.where(is_bad, "bad", "good"))

    def true_costs(self, table: pd.DataFrame) -> np.ndarray:
        """[row, (saying bad, saying good)]"""
        bad = special.expit(special.logit(self.share) + self.distance * (table["x0"] - self.distance / 2))
        return np.column_stack([1 - bad, bad * self.miss * table["amount"]])


SETTINGS = [
    Setting("1000:1, 30 bad rows of 300, a very strong signal", 300, 0.1, 5, 1000),
    Setting("100:1, 30 bad rows of 300, a strong signal", 300, 0.1, 3.5, 100),
    Setting("100:1, 12 bad rows of 150, noise", 150, 0.08, 0, 100),
    Setting("20:1, 25 bad rows of 500, a weak signal", 500, 0.05, 0.3, 20),
    Setting("1:1, 150 bad rows of 300, noise", 300, 0.5, 0, 1),
    Setting("5:1, 100 rows of noise, each three times", 100, 0.2, 0, 5, copies=3),
    Setting("20:1 on average, with skewed amounts, a weak signal", 500, 0.1, 0.5, 20, has_amounts=True),
    Setting("50:1, 2% bad but sampled to half, a weak signal", 300, 0.02, 0.2, 50, sampled_share=0.5),
    Setting("5:1, against the best possible rule", 400, 0.2, 1.5, 5, has_baseline=True),
    Setting("5:1, 120 bad rows of 600, a real saving", 600, 0.2, 1.5, 5),
]


def run_once(setting: Setting, seed: int) -> dict[str, bool]:
    """What one comparison of the default methods said, against the truth."""
    rng = np.random.default_rng([seed, setting.n_rows])
    table = setting.draw(setting.n_rows, setting.sampled_share or setting.share, rng)
    costs = CostMatrix([[0, 1], [f"{setting.miss} * amount", 0]], ["bad", "good"])
    options: dict[str, Any] = {}
    if setting.sampled_share:
        options["shares"] = {"bad": setting.share}
    if setting.has_baseline:
        options["baseline"] = "today"
    fresh = setting.draw(FRESH_ROWS, setting.share, rng)
    with warnings.catch_warnings(action="ignore"):
        table = pd.concat([table] * setting.copies)
        # The columns are honest however much they tell, and it is the arithmetic that is on trial here.
        result = compare(table, "outcome", costs, drop=["today"], trust=["x0"], seed=seed, **options)
        says_good = result.model.predict(fresh) == "good"

    true_costs = setting.true_costs(fresh)
    paid = np.where(says_good, true_costs[:, 1], true_costs[:, 0]).mean()
    constant = true_costs.mean(axis=0).min()
    saving = (true_costs.min(axis=1).mean() if setting.has_baseline else constant) - paid
    return judged(result, saving) | {"harmful_models": paid > 1.1 * constant}


def judged(result: ComparisonResult, true_saving: float) -> dict[str, bool]:
    """What a comparison said, against what its model really saves."""
    without_a_model = ("constant", "constant_in_hindsight", "baseline")
    return {
        "looked_cheaper": result.summary["method"][0] not in without_a_model,
        "claimed": result.beats_baseline,
        "false_claims": result.beats_baseline and true_saving <= 1e-9,
        "overstated": result.beats_baseline and true_saving < result.saving.low,
    }


def run_trap(trap: Trap, seed: int) -> dict[str, bool]:
    """With no option set. Every fifth run is repeated with the check off, to show that it is a trap."""
    found = _run_on(trap, seed, {})
    if trap.unchecked and seed % 5 == 0:
        found["false_claims_unchecked"] = _run_on(trap, seed, trap.unchecked)["false_claims"]
    return found


def _run_on(trap: Trap, seed: int, options: dict[str, Any]) -> dict[str, bool]:
    rng = np.random.default_rng(seed)
    table = trap.draw(rng, False).drop(columns="chance")
    fresh = pd.concat([trap.draw(rng, True) for _ in range(10)])
    with warnings.catch_warnings(action="ignore"):
        try:
            result = compare(table, "outcome", trap.costs, seed=seed, **trap.options, **options)
        except InputError:
            return dict.fromkeys(COUNTED[:-1], False) | {"asked": True}
        decisions = result.model.predict(fresh, force=True)

    true_costs = trap.costs.expected_costs(np.column_stack([fresh["chance"], 1 - fresh["chance"]]))
    if trap.costs is OFFER_COSTS:  # The customer leaves all the same.
        true_costs[:, 0] += true_costs[:, 1]
    paid = true_costs[np.arange(len(fresh)), trap.costs.locate_actions(decisions.tolist())].mean()
    constant = true_costs.mean(axis=0).min()
    if "limit" in trap.options:
        constant = true_costs.mean(axis=0) @ [0.1, 0.9]
    return judged(result, constant - paid) | {"harmful_models": paid > 1.1 * constant, "asked": False}


def claims_on(table: Any, costs: CostMatrix, seed: int) -> dict[str, bool]:
    """For real rows, whose truth is unknown."""
    with warnings.catch_warnings(action="ignore"):
        result = compare(table, "outcome", costs, seed=seed)
    return {"looked_cheaper": result.summary["method"][0] != "constant", "claimed": result.beats_baseline}


def german_credit() -> pd.DataFrame:
    """With the outcomes good and bad."""
    source = read_catalogue(ROOT / "config/catalogue.tsv")["german-credit"]
    data = load_source(source, fetch(source)).dataset
    is_good = data.y == np.bincount(data.y).argmax()
    return decode_frame(data.X, data.columns).assign(outcome=np.where(is_good, "good", "bad"))


def experiments(runs: int) -> Iterator[tuple[str, list[Any]]]:
    """Each one's name and jobs."""
    for setting in SETTINGS:
        yield setting.name, [delayed(run_once)(setting, seed) for seed in range(runs)]
    for trap in [*TRAPS, *TWINS]:
        yield trap.name, [delayed(run_trap)(trap, seed) for seed in range(runs)]
    credit = CostMatrix([[0, 1], [5, 0]], ["bad", "good"])
    for name, table in {
        "German credit": german_credit(),
        "The loans example": ROOT / "examples/loans.csv",
    }.items():
        yield name, [delayed(claims_on)(table, credit, seed) for seed in range(runs // 10)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.claims")
    parser.add_argument("out", type=Path)
    parser.add_argument("--runs", type=int, default=100, help="for each setting; default: %(default)s")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    lines = []
    for name, jobs in experiments(arguments.runs):
        runs = pd.DataFrame(Parallel(arguments.jobs)(jobs))
        lines.append([name, len(runs), *(int(runs[key].sum()) if key in runs else "" for key in COUNTED)])
        print(*lines[-1], sep="\t", flush=True)
    write_csv(arguments.out, ["setting", "runs", *COUNTED], lines)


if __name__ == "__main__":
    main()
