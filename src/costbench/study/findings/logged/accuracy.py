"""Is a saving that is estimated from a log right? The sentences and tables on its bias and coverage."""

from itertools import product

import numpy as np
import pandas as pd

from costbench.study.findings.logged.views import BASELINES, ESTIMATORS, LOGGINGS, share_error
from costbench.study.findings.writing.phrases import counted, joined
from costbench.study.findings.writing.tables import Table, number, three_decimals
from costbench.study.results.folder import Results, select
from costbench.study.results.tables import (
    DOUBLY_ROBUST,
    ESTIMATED,
    FIXED,
    PICKED,
    RANDOM,
    UNEVEN,
)

_POLICIES = {FIXED: "BagCost", PICKED: "Picked"}
_SCORES = ["Bias", "Coverage, %", "Width"]
_PHRASES = {
    RANDOM: "with random actions",
    UNEVEN: "with known uneven propensities",
    ESTIMATED: "with estimated ones",
}


def pooled(rows: pd.DataFrame) -> pd.Series:
    """The means of one setting over the data sets, whose logs are independent, with standard errors."""
    means = rows.mean(numeric_only=True)
    means["coverage_error"] = share_error(means["coverage"], rows["logs"].sum())
    means["bias_error"] = np.sqrt((rows["bias_error"] ** 2).sum()) / len(rows)
    means["over_ideal"] = means["width"] / means["ideal_width"] if means["ideal_width"] else np.nan
    return means


def sampling(results: Results) -> str:
    """How many logs there are, and how large."""
    first = results.table("log_coverage").iloc[0]
    return (
        f"From each data set we draw {counted(first['logs'], 'log')} of each kind, which makes "
        f"{first['logs'] * len(results.datasets):,} for each line of the table. "
        f"A log has {counted(first['rows'], 'row')}, drawn with replacement."
    )


def answer(results: Results) -> list[str]:
    """The coverage under each kind of propensities, its worst case, and its price in width."""
    table = results.table("log_coverage", estimator=DOUBLY_ROBUST)
    by_logging = [
        f"{select(table, logging=logging)['coverage'].mean():.1%} of the time {phrase}"
        for logging, phrase in _PHRASES.items()
    ]
    worst = table.loc[table["coverage"].idxmin()]
    overall = pooled(table)
    biases = table.groupby(["logging", "baseline", "policy"])["bias"].mean()
    return [
        f"The 95% interval on a saving holds the truth {joined(by_logging)}.",
        f"The lowest on one data set is {worst['coverage']:.1%} of {worst['logs']:,} logs, on "
        f"{worst['dataset']}.",
        f"The whole interval lies above the truth {overall['overstated']:.1%} of the time.",
        f"The interval is {number(overall['over_ideal'], '.1f')} times as wide as the ideal: "
        f"{overall['width']:.2f} on average, around a true saving of {overall['true_saving']:.2f}.",
        f"The estimate's bias is between {biases.min():+.3f} and {biases.max():+.3f}.",
    ]


def against_halves(results: Results) -> list[str]:
    """How each half of the estimator does alone."""
    table = results.table("log_coverage", policy=FIXED)
    whole, model, weights = (pooled(select(table, estimator=estimator)) for estimator in ESTIMATORS)
    return [
        f"The model alone is off by {model['bias']:+.3f} on average, and its interval holds the truth "
        f"{model['coverage']:.0%} of the time.",
        f"The weights alone hold it {weights['coverage']:.0%} of the time, with an interval "
        f"{weights['width'] / whole['width']:.1f} times as wide as the doubly robust one.",
    ]


def log_coverage(results: Results) -> Table:
    """The doubly robust saving, by propensities, baseline and policy."""
    table = results.table("log_coverage", estimator=DOUBLY_ROBUST)
    rows = []
    for logging, baseline, policy in product(LOGGINGS, BASELINES, _POLICIES):
        own = pooled(select(table, logging=logging, baseline=baseline, policy=policy))
        names = [LOGGINGS[logging], BASELINES[baseline], _POLICIES[policy]]
        rows.append([*names, number(own["true_saving"]), *_scores(own), number(own["over_ideal"], ".1f")])
    header = ["Propensities", "Saving over", "Policy", "True saving", *_SCORES, "Over ideal"]
    return Table(header, rows, text_columns=3)


def log_estimators(results: Results) -> Table:
    """BagCost's saving by the two halves of the estimator."""
    table = results.table("log_coverage", policy=FIXED)
    halves = [estimator for estimator in ESTIMATORS if estimator != DOUBLY_ROBUST]
    rows = []
    for estimator, logging, baseline in product(halves, LOGGINGS, BASELINES):
        own = pooled(select(table, estimator=estimator, logging=logging, baseline=baseline))
        rows.append([ESTIMATORS[estimator], LOGGINGS[logging], BASELINES[baseline], *_scores(own)])
    return Table(["Estimator", "Propensities", "Saving over", *_SCORES], rows, text_columns=3)


def _scores(own: pd.Series) -> list[str]:
    bias = f"{three_decimals(own['bias'], '+')} ± {own['bias_error']:.3f}"
    coverage = f"{100 * own['coverage']:.1f} ± {100 * own['coverage_error']:.1f}"
    return [bias, coverage, number(own["width"])]
