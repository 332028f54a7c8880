"""The focus method against the others: the answer's sentences, and its table."""

from costbench.study.findings.focus.comparison import FocusComparison, focus_by_cost_model
from costbench.study.findings.writing.phrases import capitalised, counted, joined
from costbench.study.findings.writing.tables import Table, outcome_counts, p_value, with_interval
from costbench.study.results.folder import Results
from costbench.study.results.labels import under

_VERDICTS = {-1: "is clearly cheaper than", 0: "ties with", 1: "clearly costs more than"}


def answers(results: Results) -> list[list[str]]:
    """A paragraph for each cost model."""
    paragraphs = [_answer(focus) for focus in focus_by_cost_model(results)]
    return paragraphs or [["Nothing can be compared: the constant is already perfect on every data set."]]


def _answer(focus: FocusComparison) -> list[str]:
    results = focus.results
    board = results.table("leaderboard", cost_model=focus.cost_model).set_index("method")
    rank = board["rank"][focus.method]
    shared = "shares" if (board["rank"] == rank).sum() > 1 else "has"
    sentences = [
        f"{capitalised(under(focus.cost_model))}, {results.phrase(focus.method)} {shared} rank {rank} of "
        f"{len(board)} on {counted(len(focus.datasets), 'data set')}."
    ]
    for direction, verdict in _VERDICTS.items():
        if names := [results.phrase(other) for other in focus.others if focus.direction(other) == direction]:
            sentences.append(f"It {verdict} {joined(names)}.")
    return sentences


def focus_method(results: Results) -> Table:
    """The focus against each other method, under the main cost model."""
    focuses = focus_by_cost_model(results)
    if not focuses:
        return Table(["Against"], [])
    focus = focuses[0]
    rows = []
    for other in focus.others:
        rows.append(
            [results.labels[other], with_interval(focus.against(other), ".2f" if focus.has_ratios else ".3f")]
        )
        if focus.has_ratios:
            _, _, p = results.wilcoxon(focus.method, other, focus.cost_model)
            rows[-1] += [outcome_counts(focus.on_each_dataset(other)), p_value(p)]
    measures = ["Ratio", "Wins / ties / losses", "p"] if focus.has_ratios else ["Difference"]
    return Table(["Against", *measures], rows)
