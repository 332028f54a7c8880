"""The tables of the question about real costs."""

from costbench.reports.tables import Table, number, percent, with_margin
from costbench.study.results.folder import Results
from costbench.study.stated import StatedResults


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
