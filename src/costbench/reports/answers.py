"""The three answers. Each is a list of sentences, the first of which is the verdict.

Every verdict is a stated rule applied to the tables, so other results give other words.
"""

import pandas as pd

from costbench.evaluation.significance import MIN_DATASETS
from costbench.reports.tables import number, p_value, percent
from costbench.study.results import ALPHA, LEARNER_LABELS, Results

CLOSE_ERROR = 0.1  # Votes this close to the truth (root mean square) pass for probabilities.
COMMON_SHARE = 0.1  # A cost model with this share of degenerate matrices has a problem.
LARGE_SHIFT = 0.05  # A saving that moves this much between all and sound matrices is misleading.


def votes(results: Results) -> list[str]:
    """Are bagged votes class probabilities?"""
    size = results.table("synthetic")["rows"].max()
    table = results.table("synthetic", rows=size)
    error, excess = (
        table.pivot(index=["domain", "learner"], columns="method", values=score)
        for score in ("probability_error", "excess_cost")
    )
    close, total, worst = (error <= CLOSE_ERROR).sum(), len(error), error["bagcost_hard"].idxmax()
    hard, soft = (_how_often(close[method] / total) for method in ("bagcost_hard", "bagcost"))
    # Without noise the 0/1 boundary is the optimal one, so keeping it is no fault.
    noisy = excess.drop("noise_free")
    kept, kept_soft = (noisy[method] > noisy["bagging"] / 2 for method in ("metacost_hard", "metacost"))
    return [
        f"Hard votes {hard}; soft votes {soft}.",
        f"With {size:,} training rows, hard votes come within {CLOSE_ERROR} of the true probabilities (root "
        f"mean square) in {close['bagcost_hard']} of {total} pairings of domain and learner, soft votes in "
        f"{close['bagcost']}, and calibrated votes in {close['bagcost_calibrated']}.",
        f"The hard votes' largest error, {error['bagcost_hard'][worst]:.2f}, is for {_pairings([worst])}.",
        "The paper argues that MetaCost then stays near the 0/1 boundary.",
        "We count that as holding where it keeps more than half of the 0/1 decision's excess cost.",
        f"On hard votes it holds in {kept.sum()} of the {len(kept)} pairings with noisy labels, and fails in "
        f"{(~kept).sum()}{_bracketed(_pairings(kept.index[~kept]))}.",
        f"On soft votes it holds in {kept_soft.sum()}{_bracketed(_pairings(kept.index[kept_soft]))}.",
    ]


def _how_often(share: float) -> str:
    scale = ((1, "are"), (0.75, "mostly are"), (0.25, "sometimes are"), (1e-9, "seldom are"), (0, "are not"))
    return next(words for least, words in scale if share >= least)


def real_votes(results: Results) -> list[str]:
    """How the other kinds of vote score against soft ones, on the real data sets."""
    brier = results.table("probability_scores").pivot(index="dataset", columns="method", values="brier")
    if "bagcost" not in brier:
        return []
    return [
        f"{results.labels[method]} has a lower Brier score than BagCost's soft votes on "
        f"{(brier[method] < brier['bagcost']).sum()} of {len(brier)} real data sets."
        for method in ("bagcost_hard", "bagcost_laplace", "bagcost_calibrated")
        if method in brier
    ]


def matrices(results: Results) -> list[str]:
    """Do random cost matrices mislead?"""
    if not results.degenerate_models:
        return ["Not in this study: none of its matrices is degenerate."]
    method = results.reference
    sentences = []
    common = shifted = False
    for cost_model in results.degenerate_models:
        shares = results.table("degeneracy", cost_model=cost_model)
        common |= shares["degenerate"].mean() >= COMMON_SHARE
        sentences.append(
            f"Under {cost_model}, {percent(shares['degenerate'].mean())} of the matrices are degenerate; "
            f"row dominance alone finds {percent(shares['dominated'].mean())}."
        )
        # On the same data sets, or the shift would be one of data sets and not of matrices.
        having = list(results.table("subsets", cost_model=cost_model, subset="sound")["dataset"].unique())
        if having:
            on = {subset: results.savings(cost_model, subset, having) for subset in ("all", "sound")}
            on = {subset: savings.reindex([method, "constant"]).to_numpy() for subset, savings in on.items()}
            shifted |= abs(on["all"] - on["sound"]).max() >= LARGE_SHIFT
            sentences.append(
                f"On the {len(having)} data sets with sound matrices too, {results.labels[method]} saves "
                f"{percent(on['all'][0])} of the cost-blind tree's cost over all matrices and "
                f"{percent(on['sound'][0])} over the sound ones; the constant, which ignores the data, saves "
                f"{percent(on['all'][1])} and {percent(on['sound'][1])}."
            )
    if len(sentences) == len(results.degenerate_models):
        verdict = "This study cannot say: it has no sound matrices to set beside its degenerate ones."
    elif common:
        verdict = "Yes." if shifted else "Degenerate matrices are common, but change little here."
    else:
        verdict = (
            "They can, though degenerate matrices are rare here." if shifted else "Hardly, in this study."
        )
    return [verdict, *sentences]


def methods(results: Results) -> list[str]:
    """Which method costs least?"""
    ranks = results.table("ranks", cost_model=results.focus).set_index("method")
    best, *others = results.cheapest_first
    count = ranks["datasets"].iloc[0]
    if not count:
        return ["No method can be ranked: the constant is already perfect on every data set."]
    sentences = [
        f"{results.labels[best]} has the lowest relative cost.",
        f"It is {number(ranks['relative_cost'][best])} "
        f"(geometric mean over {count} data sets, {results.focus}).",
    ]
    if count < MIN_DATASETS:
        sentences.append(f"{count} data sets are too few for a test, which needs {MIN_DATASETS}.")
    elif others:
        tied = [results.labels[m] for m in others if results.wilcoxon(best, m, results.focus)[2] >= ALPHA]
        sentences.append(
            f"The Wilcoxon-Holm test does not separate it from: {'; '.join(tied)}."
            if tied
            else "The Wilcoxon-Holm test separates it from every other method."
        )
    for first, second in (("bagcost", "metacost"), ("recommended", "bagcost")):
        if {first, second} <= set(results.methods):
            sentences.append(_head_to_head(results, first, second, ranks["relative_cost"]))
    return sentences


def friedman(results: Results) -> list[str]:
    """Whether the methods differ at all, for each cost model."""
    return [
        f"{row.cost_model}: too few data sets or methods for Friedman's test."
        if pd.isna(row.p)
        else f"{row.cost_model}: Friedman's test {'finds' if row.p < ALPHA else 'does not find'} that the "
        f"methods differ (statistic {row.statistic:.1f}, p {_equals(row.p)})."
        for row in results.table("friedman").itertuples()
    ]


def _head_to_head(results: Results, first: str, second: str, costs: pd.Series) -> str:
    cheaper, dearer, p = results.wilcoxon(first, second, results.focus)
    change = costs[first] / costs[second] - 1
    test = (
        "" if pd.isna(p) else f" ({'significant' if p < ALPHA else 'not significant'}, Holm p {_equals(p)})"
    )
    return (
        f"{results.labels[first]} costs {abs(change):.0%} {'less' if change < 0 else 'more'} than "
        f"{results.labels[second]}, and is cheaper on {cheaper} data sets and dearer on {dearer}{test}."
    )


def _equals(p: float) -> str:
    return p_value(p) if p < 0.001 else f"= {p_value(p)}"


def _pairings(pairs: list[tuple[str, str]]) -> str:
    by_learner = {
        label: [d for d, name in pairs if name == learner] for learner, label in LEARNER_LABELS.items()
    }
    return "; ".join(f"{label} on {', '.join(domains)}" for label, domains in by_learner.items() if domains)


def _bracketed(text: str) -> str:
    return f" ({text})" if text else ""


def coverage(results: Results) -> str:
    """Where the simulated intervals fell short."""
    table = results.table("coverage")
    low = table[table[["cost_coverage", "difference_coverage"]].min(axis=1) < 0.9]
    if low.empty:
        return "No coverage is below 90%."
    cases = "; ".join(f"{row.cost_ratio}:1 with {row.rows} rows" for row in low.itertuples())
    return f"Coverage is below 90% for {cases}. Errors that the test rows lack are seldom or never drawn."
