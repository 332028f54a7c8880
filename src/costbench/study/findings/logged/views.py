"""The labels and the views of the result tables that the figures and the sentences share."""

from typing import Any

import numpy as np
import pandas as pd

from costbench.study.results.folder import Results
from costbench.study.results.tables import (
    AS_LOGGED,
    BEST_SINGLE,
    DOUBLY_ROBUST,
    ESTIMATED,
    RANDOM,
    SHARED_MODEL,
    UNEVEN,
)

LOGGINGS = {RANDOM: "Random", UNEVEN: "Uneven, known", ESTIMATED: "Uneven, estimated"}
BASELINES = {AS_LOGGED: "Logged actions", BEST_SINGLE: "Best single action"}
ESTIMATORS = {DOUBLY_ROBUST: "Doubly robust", "model_alone": "Model alone", "weights_alone": "Weights alone"}
ONE_LOG = ["dataset", "logging", "log"]  # the columns that name it


def share_error(share: Any, count: Any) -> Any:
    """The standard error of a share of so many. Agresti and Coull's added cases keep it above 0 at 100%."""
    smoothed = (share * count + 2) / (count + 4)
    return np.sqrt(smoothed * (1 - smoothed) / (count + 4))


def form_label(label: str, form: str) -> str:
    """A method's label in one of its forms."""
    return f"{label}, shared" if form == SHARED_MODEL else label


def standings(results: Results) -> pd.DataFrame:
    """By the label of each form, best first: its mean rank and costs. Each logging is a column of costs."""
    table = results.table("log_costs")
    labels = map(form_label, table["method"].map(results.labels), table["form"])
    table = table.assign(label=list(labels), rank=table.groupby(ONE_LOG)["true_cost"].rank())
    means = table.groupby("label")[["rank", "true_cost", "all_labels_cost"]].mean()
    by_logging = table.pivot_table("true_cost", index="label", columns="logging")
    return means.join(by_logging).sort_values("rank", kind="stable")


def experiments(results: Results) -> list[str]:
    """The study's experiments."""
    return list(results.table("experiment_savings")["experiment"].unique())
