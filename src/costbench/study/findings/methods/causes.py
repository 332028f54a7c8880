"""Why the methods differ: what BagCost owes to being an ensemble, and why Laplace leaves lose."""

from functools import lru_cache

from costbench.study.experiments.smoothing import LAPLACE, SMOOTHINGS, Smoothing
from costbench.study.findings.writing.phrases import capitalised, joined, less_or_more
from costbench.study.findings.writing.tables import Table, with_interval
from costbench.study.results.contrasts import Contrast
from costbench.study.results.folder import Results, select
from costbench.study.results.labels import model_label, under

_BEYOND_ENSEMBLE = {
    -1: "BagCost's lead over MetaCost is more than an ensemble's over one model",
    0: "being an ensemble is enough to explain BagCost's lead over MetaCost",
    1: "BagCost gains less over MetaCost than an ensemble does over one model",
}
_ADDED = {"none": "None", "one_per_class": "One per class", "two": "Two"}
_TOWARDS = {"equal": "Equally", "class_shares": "By class share"}
_CHANGES = {
    Smoothing("none", "equal"): "adding no rows",
    Smoothing("two", "equal"): "adding only two",
    Smoothing("one_per_class", "class_shares"): "sharing Laplace's rows by class share",
    Smoothing("two", "class_shares"): "adding two by class share",
}


def has_ensemble_methods(results: Results) -> bool:
    """Whether the study has one model and a bag, each with and without the costs."""
    return bool(beyond_ensemble(results, results.main_model).datasets)


def beyond_ensemble(results: Results, cost_model: str) -> Contrast:
    """BagCost over MetaCost, after dividing by what a bag gains over one model when both ignore the costs."""
    return results.contrast("bagcost", "metacost", cost_model).over(
        results.contrast("bagging", "c45", cost_model)
    )


def ensemble(results: Results) -> list[str]:
    """Whether BagCost gains more from the costs than MetaCost does."""
    model = results.main_model
    blind = results.contrast("bagging", "c45", model)
    with_costs = results.contrast("bagcost", "metacost", model)
    rest = beyond_ensemble(results, model)
    verdict = _BEYOND_ENSEMBLE[rest.direction]
    if rest.direction == 0 and with_costs.direction >= 0:
        verdict = "BagCost has no clear lead over MetaCost to explain"
    bag_gain = less_or_more(results.contrast("bagcost", "bagging", model), "that bag")
    model_gain = less_or_more(results.contrast("metacost", "c45", model), "that model")
    sentences = [
        f"{capitalised(under(model))}, {verdict}.",
        f"Cost-blind bagging already costs {less_or_more(blind, 'one model')}.",
        f"By using the costs, BagCost costs {bag_gain}, and MetaCost {model_gain}.",
        f"With the ensemble's gain divided out, BagCost costs {less_or_more(rest, 'MetaCost')}.",
    ]
    if len(rest.datasets) > 2 and blind.log_ratios.std() > 0 and with_costs.log_ratios.std() > 0:
        correlation = blind.log_ratios.corr(with_costs.log_ratios)
        sentences.append(f"Across data sets, that gain and BagCost's lead correlate at {correlation:.2f}.")
    elsewhere = {other: beyond_ensemble(results, other) for other in results.cost_models}
    unlike = [
        f"{less_or_more(c)} {under(other)}"
        for other, c in elsewhere.items()
        if c.datasets and c.direction != rest.direction
    ]
    if unlike:
        sentences.append(f"It is not so everywhere: by the same measure BagCost costs {joined(unlike)}.")
    return sentences


def ensemble_gain(results: Results) -> Table:
    """The gains from bagging and from using the costs, as ratios of relative cost."""
    header = ["Step", *map(model_label, results.cost_models)]
    if not has_ensemble_methods(results):
        return Table(header, [])
    single = results.labels["c45"]
    steps = {
        f"Bagging / {single}": ("bagging", "c45"),
        "BagCost / Bagging": ("bagcost", "bagging"),
        f"MetaCost / {single}": ("metacost", "c45"),
    }
    rows = [
        [name, *(with_interval(results.contrast(*pair, model).ratio) for model in results.cost_models)]
        for name, pair in steps.items()
    ]
    rows.append(
        [
            "Lead beyond the ensemble's",
            *(with_interval(beyond_ensemble(results, m).ratio) for m in results.cost_models),
        ]
    )
    return Table(header, rows)


@lru_cache
def smoothed(results: Results, smoothing: Smoothing, cost_model: str, two_classes: bool) -> Contrast:
    """Smoothed, unpruned trees over BagCost's own, on the sets with two classes or with more."""
    classes = results.table("datasets").set_index("dataset")["classes"]
    table = results.table("smoothing", cost_model=cost_model)
    rows = select(table, added=smoothing.added, towards=smoothing.towards).set_index("dataset")
    contrast = Contrast.of(rows["relative_cost"], rows["bagcost_relative_cost"])
    return contrast.on(list(classes.index[(classes == 2) == two_classes]))


def laplace(results: Results) -> list[list[str]]:
    """For each cost model: what Laplace leaves cost by the number of classes, and which changes help."""
    paragraphs = []
    for model in results.table("smoothing")["cost_model"].unique():
        two = smoothed(results, LAPLACE, model, two_classes=True)
        more = smoothed(results, LAPLACE, model, two_classes=False)
        if not (two.datasets and more.datasets):
            continue
        outcomes = []
        for way, change in _CHANGES.items():
            ratio = smoothed(results, way, model, two_classes=False).ratio.estimate
            outcomes.append(f"{ratio:.2f} by {change}{'' if ratio < more.ratio.estimate else ' (no help)'}")
        sentences = [
            f"{model_label(model)}.",
            f"Laplace votes cost {with_interval(two.ratio)} times BagCost's on two classes, and "
            f"{with_interval(more.ratio)} times on more.",
            f"Among the latter sets the median ratio is {more.median:.2f}, and the highest is "
            f"{more.ratios.max():.2f}, on {more.ratios.idxmax()}.",
            f"Their mean becomes {joined(outcomes)}.",
        ]
        paragraphs.append(sentences)
    return paragraphs


def smoothing(results: Results) -> Table:
    """Each way of smoothing the leaves, as a ratio to BagCost's relative cost."""
    header = ["Rows added", "Shared"]
    columns = []
    for model in results.table("smoothing")["cost_model"].unique():
        for two_classes, classes in ((True, "two classes"), (False, "more classes")):
            header.append(f"{model_label(model)}: {classes}")
            columns.append(
                [with_interval(smoothed(results, way, model, two_classes).ratio) for way in SMOOTHINGS]
            )
    rows = [
        [_ADDED[way.added], "" if way.added == "none" else _TOWARDS[way.towards], *cells]
        for way, *cells in zip(SMOOTHINGS, *columns, strict=True)
    ]
    return Table(header, rows if columns else [], 2).with_best_in_columns()
