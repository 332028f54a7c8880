"""The sentences and tables on savings under real costs.

Every verdict is a stated rule applied to the tables, so other results give other words. A difference is
*clear* when its 95% interval excludes 0.
"""

from collections.abc import Sequence

from costbench.evaluation.intervals import Interval
from costbench.study.findings.real_costs.savings import Case, StatedResults
from costbench.study.findings.writing.phrases import joined
from costbench.study.findings.writing.tables import Table, fixed, number, percent, with_margin
from costbench.study.results.folder import Results

NARROW = 1.25  # times the interval's margin
_VOTES = ("bagcost", "bagcost_hard")
_METHODS = ("bagcost", "metacost")


def verdict(stated: StatedResults) -> list[str]:
    """Yes, if soft votes clearly beat hard ones and BagCost clearly beats MetaCost, on every data set."""
    if not {*_VOTES, *_METHODS} <= set(stated.methods):
        return ["This study cannot say.", "That takes metacost, bagcost and bagcost_hard among the methods."]
    total = len(stated.tested_cases)
    if not total:
        return ["This study cannot say.", untested(stated)]
    votes, methods = (len(_clearly_ahead(stated, *pair)) for pair in (_VOTES, _METHODS))
    headline = "Yes." if votes == methods == total else "In part." if votes or methods else "Not clearly."
    return [
        headline,
        f"Taking hard votes for probabilities clearly loses money on {votes or 'none'} of the {total} data "
        "sets, as the paper's argument would have it.",
        f"BagCost clearly saves more than MetaCost on {methods or 'none'} of them.",
        *filter(None, [untested(stated)]),
    ]


def untested(stated: StatedResults) -> str:
    """Which cases the comparisons leave out, and why."""
    left_out = [case.label for case in stated.cases if case not in stated.tested_cases]
    if not left_out:
        return ""
    return (
        f"No methods are compared on {joined(left_out)}: savings need a cheapest single action that "
        "costs more than 0. savings.csv has the costs themselves."
    )


def contrast(stated: StatedResults, first: str, second: str) -> str:
    """Where the first method saves clearly more than the second, where clearly less, and where neither."""
    if not ({first, second} <= set(stated.methods) and stated.tested_cases):
        return ""
    ahead = _clearly_ahead(stated, first, second)
    behind = _clearly_ahead(stated, second, first)
    tied = [case for case in stated.tested_cases if case not in ahead + behind]

    def sizes(cases: Sequence[Case]) -> str:
        return joined([f"{case.label} ({_size(stated.difference(case, first, second))})" for case in cases])

    other = stated.name(second)
    if not (ahead or behind):
        differences = [stated.difference(case, first, second).estimate for case in tied]
        span = f"{fixed(min(differences), '+')} to {fixed(max(differences), '+')}"
        return f"{stated.name(first)} ties with {other} on every data set, with differences from {span}."
    clauses = [f"saves more than {other} on {sizes(ahead)}"] if ahead else []
    if behind:
        clauses.append(f"saves less than {other} on {sizes(behind)}")
    if tied:
        clauses.append(f"ties on {joined([case.label for case in tied])}")
    return f"{stated.name(first)} {'. It '.join(clauses)}."


def degeneracy(stated: StatedResults) -> str:
    """Whether the flaw of random matrices occurs in the stated costs."""
    table = stated.results.table("degeneracy").set_index(["dataset", "cost_model"])["degenerate"]
    flawed = [case.label for case in stated.cases if table[case.dataset, case.cost_model]]
    if flawed:
        return f"So it is here on {joined(flawed)}."
    return "Here every action is the cheapest for some row and some probabilities."


def without_model(stated: StatedResults) -> str:
    """The share of the reference method's saving that needs no model."""
    parts = [stated.savings(case, stated.without_model(case)).estimate for case in stated.cases]
    return f"Of what {stated.name(stated.reference)} saves, the costs alone give {_shares(stated, parts)}."


def averaging(stated: StatedResults) -> str:
    """The share of the reference method's saving that averaged costs lose."""
    parts = [stated.lost_by_averaging(case).estimate for case in stated.cases]
    return f"Of what {stated.name(stated.reference)} saves, averaging loses {_shares(stated, parts)}."


def against_published(stated: StatedResults) -> str:
    """The reference method beside the highest published figure."""
    published = {
        case: best for case in stated.tested_cases if (best := stated.best_published(case)) is not None
    }
    if not published:
        return ""
    savings = {case: stated.savings(case, stated.reference) for case in published}
    sizes = [
        f"{fixed(savings[c].estimate)} against {fixed(best)} on {c.label}" for c, best in published.items()
    ]
    held = sum(savings[case].holds(best) for case, best in published.items())
    return (
        f"{stated.name(stated.reference)} saves {joined(sizes)}. Its interval holds the best published "
        f"figure on {held} of {len(published)} data sets."
    )


def splits(stated: StatedResults) -> str:
    """How many splits there were, and how far other splits of the same rows could move a mean."""
    counts = [f"{stated.value(c, stated.reference, 'splits'):.0f} on {c.label}" for c in stated.cases]
    largest = stated.results.table("savings").groupby("dataset")["split_error"].max()
    errors = [f"{fixed(error)} on {dataset}" for dataset, error in largest.items()]
    return (
        f"The number of splits is {joined(counts)}. For any method, the luck of the splits leaves a "
        f"standard error of at most {joined(errors)}."
    )


def _size(difference: Interval) -> str:
    """A clear difference, with a warning if other splits could well have made it a tie."""
    is_narrow = abs(difference.estimate) < NARROW * difference.margin
    return with_margin(difference, "+") + (", only just" if is_narrow else "")


def _shares(stated: StatedResults, parts: Sequence[float]) -> str:
    wholes = (stated.savings(case, stated.reference).estimate for case in stated.cases)
    shares = map(share_of, parts, wholes)
    return joined([f"{share} on {case.label}" for share, case in zip(shares, stated.cases, strict=True)])


def _clearly_ahead(stated: StatedResults, first: str, second: str) -> list[Case]:
    return [case for case in stated.cases if stated.difference(case, first, second).low > 0]


def share_of(part: float, whole: float) -> str:
    """A part of a saving. Nothing is a share of a loss, and a part that is a loss counts as none."""
    return percent(max(part, 0) / whole) if whole > 0 else "n/a"


def real_savings(results: Results) -> Table:
    """Every method's savings, and below them the published ones."""
    stated = StatedResults(results)
    rows = [
        [results.labels[method], *(with_margin(stated.savings(case, method)) for case in stated.cases)]
        for method in stated.methods
    ]
    for label, savings in stated.published.items():
        rows.append([label, *(number(savings.get(case.dataset, float("nan"))) for case in stated.cases)])
    table = Table(["Method", *(case.label for case in stated.cases)], rows)
    return table.marking_columns(max, len(stated.methods))


def real_differences(results: Results) -> Table:
    """One method's savings less another's."""
    stated = StatedResults(results)
    rows = [
        [
            results.pair_name(pair),
            *(with_margin(stated.difference(case, *pair), "+") for case in stated.cases),
        ]
        for pair in stated.contrasts
    ]
    return Table(["Pair", *(case.label for case in stated.cases)], rows)


def real_votes(results: Results) -> Table:
    """The share of the rarest class's rows to which each kind of vote gave that class no chance."""
    stated = StatedResults(results)
    shown = dict.fromkeys(["bagcost_hard", "bagcost", "bagcost_laplace", stated.reference])
    rows = [
        [results.labels[method], *(percent(stated.value(case, method, "ruled_out")) for case in stated.cases)]
        for method in shown
        if method in stated.methods
    ]
    return Table(["Method", *(case.label for case in stated.cases)], rows)


def real_sources(results: Results) -> Table:
    """How much of the reference method's saving needs no model, and how much needs each row's own costs."""
    stated = StatedResults(results)
    columns = []
    for case in stated.cases:
        saving = stated.savings(case, stated.reference)
        without_model = stated.savings(case, stated.without_model(case))
        lost = stated.lost_by_averaging(case)
        columns.append(
            {
                f"{results.labels[stated.reference]} saves": with_margin(saving),
                "With no model": with_margin(without_model),
                "Share that needs no model": share_of(without_model.estimate, saving.estimate),
                "Added by the model": with_margin(
                    stated.difference(case, stated.reference, stated.without_model(case)), "+"
                ),
                "Lost by averaging the costs": with_margin(lost),
                "Share lost by averaging": share_of(lost.estimate, saving.estimate),
            }
        )
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return Table(["Savings", *(case.label for case in stated.cases)], rows)
