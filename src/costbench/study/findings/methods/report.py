"""Which method costs least? The answer's sentences, and the tables that rank the methods."""

from costbench.evaluation.significance import MIN_DATASETS
from costbench.study.findings.writing.phrases import capitalised, counted, joined, less_or_more
from costbench.study.findings.writing.tables import Table, number, outcome_counts, p_value, with_interval
from costbench.study.results.contrasts import SMALLEST_COST, geometric_mean
from costbench.study.results.folder import ALPHA, Pair, Results
from costbench.study.results.labels import model_label, under

CONSTANTS = {"smallest_cost": SMALLEST_COST}  # The template quotes this.
HEADLINE_PAIRS = [("bagcost", "metacost"), ("recommended", "bagcost")]


def answer(results: Results) -> list[str]:
    """The cheapest method under the main cost model, and those that no test separates from it."""
    best, *others = results.cheapest_first
    count = results.table("ranks", cost_model=results.main_model)["datasets"].iloc[0]
    if not count:
        return ["No method can be ranked: the constant is already perfect on every data set."]
    cost = with_interval(geometric_mean(results.relative_costs(results.main_model)[best]))
    where = capitalised(under(results.main_model))
    size = f"{where}, its relative cost is {cost} over {counted(count, 'data set')}."
    lowest = f"{capitalised(results.phrase(best))} has the lowest cost"
    if count < MIN_DATASETS:
        return [f"{lowest}.", size, f"That is too few for a test, which needs {MIN_DATASETS}."]
    tied = [results.phrase(m) for m in others if results.wilcoxon(best, m, results.main_model)[2] >= ALPHA]
    test = "Wilcoxon's test, corrected for all pairs of methods,"
    if tied:
        return [f"{lowest}, but no clear lead.", size, f"{test} does not separate it from {joined(tied)}."]
    return [f"{lowest}.", size, *([f"{test} separates it from every other method."] if others else [])]


def headline_pairs(results: Results) -> list[Pair]:
    """Those that the study has, and can compare on some data set."""
    present = (pair for pair in HEADLINE_PAIRS if set(pair) <= set(results.methods))
    return [pair for pair in present if results.contrast(*pair, results.main_model).datasets]


def head_to_head(results: Results, pair: Pair) -> list[str]:
    """One pair under the main cost model, and in raw cost under every model."""
    first, second = map(results.phrase, pair)
    contrast = results.contrast(*pair, results.main_model)
    cheaper, costlier, _ = results.wilcoxon(*pair, results.main_model)
    others = {
        model: results.contrast(*pair, model, raw=True)
        for model in results.cost_models
        if model != results.main_model
    }
    raw = [f"{less_or_more(other)} {under(model)}" for model, other in others.items() if other.datasets]
    sentences = [
        f"{capitalised(first)} against {second}.",
        f"{capitalised(under(results.main_model))}, {first} costs {less_or_more(contrast)} in relative cost.",
        f"It is cheaper on {counted(cheaper, 'data set')} and more expensive on {costlier}, and on the "
        f"median set their ratio is {number(contrast.median, '.2f')}.",
    ]
    return [*sentences, f"In raw cost it costs {joined(raw)}."] if raw else sentences


def friedman(results: Results) -> str:
    """Whether the methods differ at all."""
    p_values = results.table("friedman").set_index("cost_model")["p"].dropna()
    if p_values.empty:
        return "There are too few data sets or methods for Friedman's test that the methods differ at all."
    alike = [under(model) for model, p in p_values.items() if p >= ALPHA]
    if alike:
        return f"Friedman's test does not find that the methods differ at all {joined(alike)}."
    largest = p_values.max()
    bound = p_value(largest) if largest < 0.001 else f"at most {p_value(largest)}"
    return (
        f"Friedman's test finds that the methods differ under every cost model that it can test (p {bound})."
    )


def relative_and_raw(results: Results) -> Table:
    """Each headline pair's ratio, in relative and in raw cost."""
    rows = [
        [
            results.ratio_name(pair),
            model_label(model),
            *(with_interval(results.contrast(*pair, model, raw=raw).ratio) for raw in (False, True)),
        ]
        for pair in headline_pairs(results)
        for model in results.cost_models
    ]
    return Table(["Ratio", "Cost model", "Relative cost", "Raw cost"], rows, 2)


def relative_costs(results: Results) -> Table:
    """Every method's relative cost on every data set, under one cost model."""
    costs = results.with_geometric_mean(results.relative_costs(results.main_model)[results.cheapest_first])
    rows = [[str(name), *map(number, values)] for name, values in costs.iterrows()]
    return Table(["Data set", *(results.labels[method] for method in costs)], rows).with_best_in_rows()


def ranks(results: Results) -> Table:
    """Mean relative cost under each cost model."""
    by_model = [results.relative_costs(model).dropna() for model in results.cost_models]
    rows = [
        [results.labels[method], *(with_interval(geometric_mean(costs[method])) for costs in by_model)]
        for method in results.cheapest_first
    ]
    return Table(["Method", *map(model_label, results.cost_models)], rows).with_best_in_columns()


def pairs(results: Results) -> Table:
    """Each pair's record over matrices, and its test over data sets, under the main cost model."""
    rows = []
    for pair in results.pairs:
        cheaper, costlier, p = results.wilcoxon(*pair, results.main_model)
        outcomes = results.outcomes(*pair, cost_model=results.main_model)
        ratio = with_interval(results.contrast(*pair, results.main_model).ratio)
        rows.append(
            [results.ratio_name(pair), ratio, outcome_counts(outcomes), f"{cheaper} / {costlier}", p_value(p)]
        )
    return Table(["Pair", "Ratio", "Wins / ties / losses", "Sets cheaper / costlier", "p"], rows)


def coverage(results: Results) -> Table:
    """How often the library's intervals for fixed predictions held the truth. Nothing is learnt here."""
    rows = [
        [f"{ratio:.0f}:1", f"{n_rows:,.0f}", number(cost, ".1%"), number(difference, ".1%")]
        for ratio, n_rows, _, cost, difference in results.table("coverage").to_numpy()
    ]
    return Table(["Costs", "Test rows", "One fixed model", "Two fixed models' difference"], rows)
