"""python -m benchmarks.logged_claims OUT.csv: whether the savings that `compare --action` promises come.

Each run draws a log from a known source, compares with the default options, and finds the saved model's true
cost on new rows.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.logged_sources import Logged, loans, offers, options_for
from costbench import InputError, compare
from costbench.common.files import write_csv

ROWS = 2_000
ROWS_FOR_A_SUBGROUP = 6_000  # With fewer, hardly any run would claim that a model saves.
FRESH_ROWS = 100_000
_NOTHING = 1e-9  # A true saving below this is a rounding error.
Source = Callable[[int, int], Logged]
SETTINGS: dict[tuple[str, str], tuple[Source, str]] = {
    (effect, name): (partial(offers, effect=effect, chances=chances), propensity)
    for name, chances, propensity in [("random", "even", "random"), ("known", "uneven", "chance")]
    for effect in ("nobody", "same", "break_even", "subgroup")
} | {
    ("subgroup", "estimated"): (partial(offers, chances="uneven"), "estimate"),
    ("loans", "fixed rule"): (loans, "estimate"),
}


def one_run(source: Source, propensity: str, n_rows: int, seed: int) -> dict[str, float]:
    """What one comparison claimed, and how that turned out. Each entry is a count, or a sum to divide."""
    log, fresh = source(n_rows, seed), source(FRESH_ROWS, 2**31 + seed)
    with warnings.catch_warnings(action="ignore"):
        try:
            result = compare(log.table, "outcome", log.costs, jobs=1, **options_for(propensity))
        except InputError:
            return {"runs": 1, "refused": 1}
        cost = fresh.cost_of(result.model.predict(fresh.table))
    if result.model.method == "baseline":  # It changes nothing, and promises nothing.
        return {"runs": 1}
    savings = result.verdict["log"]
    over_today, over_single = savings["saving_over_today"], savings["saving_over_single_action"]
    true_over_today = fresh.todays_cost - cost
    # Where today's rule is fixed, the best single action that can be judged is to keep it.
    single_action_cost = fresh.todays_cost if result.model.is_overlay else fresh.single_action_cost
    true_over_single = single_action_cost - cost
    is_model = result.model.method != "constant"
    return {
        "runs": 1,
        "promises": 1,
        "covered": over_today["low"] <= true_over_today <= over_today["high"],
        "models": is_model,
        "models_covered": is_model and over_single["low"] <= true_over_single <= over_single["high"],
        "false_claims": (is_model and true_over_single < _NOTHING)
        or (over_today["low"] > 0 and true_over_today < _NOTHING),
        "promised": over_today["estimate"],
        "came": true_over_today,
        "width": over_today["high"] - over_today["low"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.logged_claims")
    parser.add_argument("out", type=Path)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    counts = ["runs", "refused", "promises", "covered", "models", "models_covered", "false_claims"]
    means = ["promised", "came", "width"]
    lines = []
    for number, (names, (source, propensity)) in enumerate(SETTINGS.items()):
        seeds = range(number * arguments.runs, (number + 1) * arguments.runs)
        n_rows = ROWS_FOR_A_SUBGROUP if "subgroup" in names else ROWS
        runs = Parallel(arguments.jobs)(delayed(one_run)(source, propensity, n_rows, seed) for seed in seeds)
        table = pd.DataFrame(runs, columns=counts + means, dtype=float)
        lines.append([*names, n_rows, *table[counts].sum().astype(int), *table[means].mean().round(2) + 0.0])
        print(*lines[-1], flush=True)
    write_csv(arguments.out, ["effect", "propensities", "rows", *counts, *means], lines)


if __name__ == "__main__":
    main()
