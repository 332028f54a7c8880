"""What `compare` makes of dates, text and codes, against features that are made by hand for scikit-learn."""

import time
import warnings

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, TargetEncoder

from benchmarks import real_columns as simulated
from benchmarks.common import Findings
from benchmarks.real_columns import COSTS
from costbench import MinimumExpectedCost, compare

N_NULL_RUNS = 20


def _calendar(frame: pd.DataFrame) -> np.ndarray:
    ordered = frame["order_date"]
    return np.column_stack([ordered.dt.weekday, ordered.dt.month, (ordered - frame["signup_date"]).dt.days])


def _peer(transformer: object, columns: str | list[str], model: object) -> MinimumExpectedCost:
    features = make_column_transformer((transformer, columns), (FunctionTransformer(np.log1p), ["amount"]))
    return MinimumExpectedCost(make_pipeline(features, model), costs=COSTS)


def run() -> Findings:
    warnings.simplefilter("ignore")
    boosting = HistGradientBoostingClassifier(early_stopping=True, random_state=0)
    dates = _peer(FunctionTransformer(_calendar), ["order_date", "signup_date"], boosting)
    for name, simulate, n_rows, peer in [
        ("the days between two dates", simulated.new_customers, 3_000, dates),
        ("a text", simulated.notes, 3_000, _peer(TfidfVectorizer(), "note", LogisticRegression())),
        ("20,000 postcodes", simulated.postcodes, 60_000, _peer(TargetEncoder(), ["postcode"], boosting)),
    ]:
        both = simulate(n_rows + 20_000, True, np.random.default_rng(0))
        past, future = both[:n_rows], both[n_rows:]
        result = compare(past, "outcome", COSTS)
        peer.fit(past.drop(columns="outcome"), past["outcome"])
        ours = _saving(result.model.predict(future), future)
        theirs = _saving(peer.predict(future.drop(columns="outcome")), future)
        saving = result.saving
        promised = f"promised {saving.estimate:.3f} ({saving.low:.3f} to {saving.high:.3f})"
        yield (
            f"The saving from {name}, on new rows",
            f"{ours:.3f}, against the peer's {theirs:.3f}; {promised}",
        )

        nulls = (simulate(n_rows, False, np.random.default_rng(seed)) for seed in range(N_NULL_RUNS))
        n_claims = sum(
            compare(table, "outcome", COSTS, methods=["logistic"]).beats_baseline for table in nulls
        )
        yield f"Claims of a saving by `logistic` from {name} without signal", f"{n_claims} of {N_NULL_RUNS}"

    table = simulated.postcodes(60_000, True, np.random.default_rng(0), blank=0.5)
    as_number = table.assign(postcode=np.random.default_rng(0).normal(table["outcome"] == "bad"))
    seconds = []
    for each in (table, as_number):
        start = time.process_time()
        compare(each, "outcome", COSTS, methods=["bagcost"], jobs=1)
        seconds.append(time.process_time() - start)
    yield (
        "`bagcost` on postcodes, half of them blank, against a number",
        f"{seconds[0] / seconds[1]:.1f} times the CPU time",
    )


def _saving(decisions: np.ndarray, rows: pd.DataFrame) -> float:
    """Over the cheaper of the two constant decisions."""
    is_bad = (rows["outcome"] == "bad").to_numpy()
    paid = np.where(decisions == "good", 3 * is_bad, ~is_bad)
    return min(3 * is_bad.mean(), 1 - is_bad.mean()) - paid.mean()
