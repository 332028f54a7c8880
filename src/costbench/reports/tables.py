"""The tables of a paper, as text cells. findings.md and the LaTeX files both show these."""

from dataclasses import dataclass
from itertools import product

import pandas as pd

from costbench.study.results import LEARNER_LABELS, VOTE_LABELS, Results, geometric_mean
from costbench.study.tally import SUBSETS


@dataclass(frozen=True)
class Table:
    """A header and rows of text."""

    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # The others are numbers, and are set flush right.


def number(value: float, spec: str = ".3f") -> str:
    """A number as a cell."""
    return "n/a" if pd.isna(value) else format(value, spec)


def percent(value: float) -> str:
    """A share as a cell."""
    return number(value, ".0%")


def p_value(value: float) -> str:
    """A p-value as a cell."""
    return "< 0.001" if value < 0.001 else number(value)


def record(counts: pd.Series) -> str:
    """Wins, ties and losses as a cell."""
    return " / ".join(f"{count:,}" for count in counts)


def datasets(results: Results) -> Table:
    """The size and make-up of each data set."""
    rows = [
        [name, *(f"{n:,}" for n in counts), f"{last:.1f}"]
        for name, *counts, last in results.table("datasets").values
    ]
    return Table(["Data set", "Rows", "Attributes", "Nominal", "Classes", "Missing", "Imbalance"], rows)


def synthetic(results: Results) -> Table:
    """Excess cost and the probabilities' error on the synthetic domains, at the largest training size."""
    table = results.table("synthetic", rows=results.table("synthetic")["rows"].max())
    rows = []
    for (domain, learner), group in table.groupby(["domain", "learner"], sort=False):
        scores = group.set_index("method").reindex(list(VOTE_LABELS))
        cells = [
            number(excess) + ("" if pd.isna(error) else f" ({error:.2f})")
            for excess, error in scores[["excess_cost", "probability_error"]].to_numpy()
        ]
        rows.append([domain, LEARNER_LABELS[learner], *cells])
    return Table(["Domain", "Learner", *VOTE_LABELS.values()], rows, 2)


def probability_scores(results: Results) -> Table:
    """Brier score and log loss, as means over the data sets."""
    means = results.table("probability_scores").groupby("method")[["brier", "log_loss"]].mean()
    rows = [
        [results.labels[m], *map(number, scores)]
        for m, scores in means.sort_values("brier", kind="stable").iterrows()
    ]
    return Table(["Method", "Brier score", "Log loss"], rows)


def degeneracy(results: Results) -> Table:
    """The share of degenerate matrices under each cost model."""
    rows = []
    for cost_model in results.cost_models:
        table = results.table("degeneracy", cost_model=cost_model)
        exact = table["degenerate"]
        rows.append(
            [cost_model, *map(percent, (table["dominated"].mean(), exact.mean(), exact.min(), exact.max()))]
        )
    return Table(["Cost model", "Row dominance", "Exact test", "Lowest set", "Highest set"], rows)


def savings(results: Results) -> Table:
    """Savings over the cost-blind tree, on all, sound and degenerate matrices."""
    settings = list(product(results.degenerate_models, SUBSETS))
    found = [results.savings(*setting) for setting in settings]
    counts = [len(results.table("subsets", cost_model=m, subset=s, method="constant")) for m, s in settings]
    methods = dict.fromkeys([*results.cheapest_first, "constant"])
    rows = [[results.labels[method], *(percent(saved.get(method)) for saved in found)] for method in methods]
    rows.append(["(data sets)", *map(str, counts)])
    return Table(["Method", *(f"{model}, {subset}" for model, subset in settings)], rows if settings else [])


def degeneracy_effect(results: Results) -> Table:
    """Each pair's wins, ties and losses, on all, sound and degenerate matrices."""
    rows = [
        [
            results.pair_name(pair),
            model,
            *(record(results.outcomes(*pair, cost_model=model, subset=s)) for s in SUBSETS),
        ]
        for pair, model in product(results.pairs, results.degenerate_models)
    ]
    return Table(["Pair", "Cost model", *map(str.capitalize, SUBSETS)], rows, 2)


def relative_costs(results: Results) -> Table:
    """Every method's relative cost on every data set, under one cost model."""
    costs = results.relative_costs(results.focus)[results.cheapest_first]
    costs.loc["geometric mean"] = costs.apply(geometric_mean)
    rows = [[str(name), *map(number, values)] for name, values in costs.iterrows()]
    return Table(["Data set", *(results.labels[method] for method in costs)], rows)


def ranks(results: Results) -> Table:
    """Mean relative cost and mean rank under each cost model."""
    table = results.table("ranks").set_index(["method", "cost_model"])
    rows = [
        [results.labels[method]]
        + [
            f"{number(cell['relative_cost'])} ({number(cell['mean_rank'], '.2f')})"
            for cell in (table.loc[method, cost_model] for cost_model in results.cost_models)
        ]
        for method in results.cheapest_first
    ]
    return Table(["Method", *results.cost_models], rows)


def pairs(results: Results) -> Table:
    """Each pair's record over matrices, and its test over data sets."""
    rows = []
    for pair in results.pairs:
        for cost_model in results.cost_models:
            first_cheaper, second_cheaper, p = results.wilcoxon(*pair, cost_model)
            outcomes = record(results.outcomes(*pair, cost_model=cost_model, subset="all"))
            rows.append(
                [
                    results.pair_name(pair),
                    cost_model,
                    outcomes,
                    f"{first_cheaper} / {second_cheaper}",
                    p_value(p),
                ]
            )
    return Table(["Pair", "Cost model", "Wins / ties / losses", "Sets cheaper / dearer", "Holm p"], rows, 2)


def coverage(results: Results) -> Table:
    """How often simulated intervals held the truth."""
    rows = [
        [f"{ratio:.0f}:1", f"{n_rows:,.0f}", number(cost, ".1%"), number(difference, ".1%")]
        for ratio, n_rows, _, cost, difference in results.table("coverage").to_numpy()
    ]
    return Table(["Costs", "Test rows", "One cost", "Paired difference"], rows)
