"""Why the methods differ: what BagCost owes to being an ensemble, and why Laplace leaves lose."""

from costbench.reports.phrases import joined, less_or_more, opening
from costbench.reports.tables import Table, number, with_ends
from costbench.study.contrasts import Contrast
from costbench.study.labels import model_label, under
from costbench.study.results import Results, select
from costbench.study.smoothing import SMOOTHINGS, Smoothing

ENSEMBLE_METHODS = {"c45", "bagging", "metacost", "bagcost"}
_BEYOND_ENSEMBLE = {
    -1: "BagCost's lead over MetaCost is more than an ensemble's over one tree",
    0: "being an ensemble is enough to explain BagCost's lead over MetaCost",
    1: "BagCost gains less over MetaCost than an ensemble does over one tree",
}
_ADDED = {"none": "None", "one_per_class": "One per class", "two": "Two"}
_TOWARDS = {"equal": "Equally", "class_shares": "By class share"}
_UNSMOOTHED, _LAPLACE, _LAPLACE_BY_SHARE, _TWO, _TWO_BY_SHARE = SMOOTHINGS


def has_ensemble_methods(results: Results) -> bool:
    """Whether the study has one model and a bag, each with and without the costs."""
    return set(results.costs(results.focus)) >= ENSEMBLE_METHODS


def beyond_ensemble(results: Results, cost_model: str) -> Contrast:
    """BagCost over MetaCost, after dividing by what a bag gains over one tree when both ignore the costs."""
    return results.contrast("bagcost", "metacost", cost_model).over(
        results.contrast("bagging", "c45", cost_model)
    )


def ensemble(results: Results) -> list[str]:
    """Whether BagCost gains more from the costs than MetaCost does."""
    model = results.focus
    blind = results.contrast("bagging", "c45", model)
    with_costs = results.contrast("bagcost", "metacost", model)
    rest = beyond_ensemble(results, model)
    verdict = _BEYOND_ENSEMBLE[rest.direction]
    if rest.direction == 0 and with_costs.direction >= 0:
        verdict = "BagCost has no clear lead over MetaCost to explain"
    bag_gain = less_or_more(results.contrast("bagcost", "bagging", model), "that bag")
    tree_gain = less_or_more(results.contrast("metacost", "c45", model), "that tree")
    sentences = [
        f"{opening(under(model))}, {verdict}.",
        f"Cost-blind bagging already costs {less_or_more(blind, 'one tree')}.",
        f"By using the costs, BagCost costs {bag_gain}, and MetaCost {tree_gain}.",
        f"With the ensemble's gain divided out, BagCost costs {less_or_more(rest, 'MetaCost')}.",
    ]
    if len(rest.datasets) > 2 and blind.log_ratios.std() > 0 and with_costs.log_ratios.std() > 0:
        correlation = blind.log_ratios.corr(with_costs.log_ratios)
        sentences.append(f"Across data sets, that gain and BagCost's lead correlate at {correlation:.2f}.")
    elsewhere = {other: beyond_ensemble(results, other) for other in results.cost_models}
    unlike = [
        f"{less_or_more(c)} {under(other)}" for other, c in elsewhere.items() if c.direction != rest.direction
    ]
    if unlike:
        sentences.append(f"It is not so everywhere: by the same measure BagCost costs {joined(unlike)}.")
    return sentences


def ensemble_gain(results: Results) -> Table:
    """The gains from bagging and from using the costs, as ratios of relative cost."""
    header = ["Step", *map(model_label, results.cost_models)]
    if not has_ensemble_methods(results):
        return Table(header, [])
    steps = {
        "Bagging / C4.5": ("bagging", "c45"),
        "BagCost / Bagging": ("bagcost", "bagging"),
        "MetaCost / C4.5": ("metacost", "c45"),
    }
    rows = [
        [name, *(with_ends(results.contrast(*pair, model).ratio) for model in results.cost_models)]
        for name, pair in steps.items()
    ]
    rows.append(
        ["Second / third", *(with_ends(beyond_ensemble(results, m).ratio) for m in results.cost_models)]
    )
    return Table(header, rows)


def smoothed(results: Results, smoothing: Smoothing, cost_model: str, two_classes: bool) -> Contrast:
    """Smoothed, unpruned trees over BagCost's own, on the sets with two classes or with more."""
    classes = results.table("datasets").set_index("dataset")["classes"]
    table = results.table("smoothing", cost_model=cost_model)
    rows = select(table, added=smoothing.added, towards=smoothing.towards).set_index("dataset")
    contrast = Contrast.of(rows["relative_cost"], rows["bagcost_relative_cost"])
    return contrast.on(list(classes.index[(classes == 2) == two_classes]))


def laplace(results: Results) -> list[str]:
    """What Laplace leaves cost by the number of classes, and which change to them helps."""
    sentences = []
    for model in results.table("smoothing")["cost_model"].unique():
        two = smoothed(results, _LAPLACE, model, two_classes=True)
        more = {smoothing: smoothed(results, smoothing, model, two_classes=False) for smoothing in SMOOTHINGS}
        if not (two.datasets and more[_LAPLACE].datasets):
            continue
        ratio = {smoothing: number(contrast.ratio.estimate, ".2f") for smoothing, contrast in more.items()}
        sentences += [
            f"{opening(under(model))}, Laplace votes cost {with_ends(two.ratio)} times BagCost's on two "
            f"classes, and {with_ends(more[_LAPLACE].ratio)} times on more.",
            f"That last ratio becomes {ratio[_UNSMOOTHED]} with no smoothing, {ratio[_TWO]} with two added "
            f"rows, {ratio[_LAPLACE_BY_SHARE]} with Laplace's rows shared as the classes are, and "
            f"{ratio[_TWO_BY_SHARE]} with both changes.",
        ]
    return sentences


def smoothing(results: Results) -> Table:
    """Each way of smoothing the leaves, as a ratio to BagCost's relative cost."""
    header = ["Rows added", "Shared"]
    columns = []
    for model in results.table("smoothing")["cost_model"].unique():
        for two_classes, classes in ((True, "two classes"), (False, "more classes")):
            header.append(f"{model_label(model)}: {classes}")
            columns.append(
                [with_ends(smoothed(results, way, model, two_classes).ratio) for way in SMOOTHINGS]
            )
    rows = [
        [_ADDED[way.added], "" if way is _UNSMOOTHED else _TOWARDS[way.towards], *cells]
        for way, *cells in zip(SMOOTHINGS, *columns, strict=True)
    ]
    return Table(header, rows if columns else [], 2).marking_columns()
