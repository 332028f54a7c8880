"""Do random cost matrices mislead? The answer's sentences and tables."""

from itertools import combinations

from costbench.study.findings.matrices.subsets import LikeWithLike, Shift, comparable_models
from costbench.study.findings.writing.phrases import counted, joined, less_or_more, opening
from costbench.study.findings.writing.tables import Table, percent, with_ends
from costbench.study.results.folder import Results
from costbench.study.results.labels import model_label, under

_COMPARED = {-1: "cheaper than", 0: "a tie with", 1: "dearer than"}


def answer(results: Results) -> list[str]:
    """Whether leaving the degenerate matrices out changes the size of a difference, or its verdict too."""
    if not results.degenerate_models:
        return ["Not in this study: none of its matrices is degenerate."]
    shares = [
        f"{percent(results.table('degeneracy', cost_model=model)['degenerate'].mean())} {under(model)}"
        for model in results.degenerate_models
    ]
    frequency = f"The share of degenerate matrices is {joined(shares)}."
    shifts = [shift for model in comparable_models(results) for shift in model.main_shifts]
    if not any(len(shift.change.datasets) > 1 for shift in shifts):
        return ["This study cannot say: too few of its data sets have both kinds of matrix.", frequency]
    if any(shift.changes_verdict for shift in shifts):
        return ["Yes. They change the size of savings, and some verdicts too.", frequency]
    if any(shift.changes_size for shift in shifts):
        return ["They change the size of savings, but none of the main verdicts.", frequency]
    return ["Not clearly, in this study.", frequency]


def by_cost_model(results: Results) -> list[list[str]]:
    """For each cost model, a heading and what changes without its degenerate matrices."""
    return [_paragraph(results, model) for model in comparable_models(results)]


def _paragraph(results: Results, model: LikeWithLike) -> list[str]:
    least = counted(model.least_matrices, "non-degenerate matrix", "non-degenerate matrices")
    datasets = counted(len(model.datasets), "data set")
    sentences = [f"{model_label(model.cost_model)}, on the {datasets} with at least {least}."]
    for shift in model.main_shifts:
        first, second = map(results.phrase, shift.pair)
        if shift.pair[1] == "c45":
            sentences.append(
                f"{opening(first)} costs {less_or_more(shift.with_all, second)} over all matrices, and "
                f"{less_or_more(shift.without_degenerate)} without the degenerate ones."
            )
    shifts = [model.shift(pair) for pair in combinations(model.methods, 2)]
    changed = [shift for shift in shifts if shift.changes_verdict]
    flipped = sum(shift.with_all.direction * shift.without_degenerate.direction < 0 for shift in shifts)
    sentences.append(
        f"Of all {counted(len(shifts), 'pair')} of methods, the verdict clearly changes for "
        f"{len(changed) or 'none'}, and a clear winner becomes a clear loser in {flipped or 'none'}."
    )
    return sentences + [_changed_verdict(results, shift) for shift in changed]


def _changed_verdict(results: Results, shift: Shift) -> str:
    first, second = map(results.phrase, shift.pair)
    before, after = (_COMPARED[contrast.direction] for contrast in (shift.with_all, shift.without_degenerate))
    return f"{opening(first)} goes from {before} {second} to {after} it."


def degeneracy(results: Results) -> Table:
    """The share of degenerate matrices under each cost model."""
    rows = []
    for cost_model in results.cost_models:
        table = results.table("degeneracy", cost_model=cost_model)
        exact = table["degenerate"]
        shares = (exact.mean(), exact.min(), exact.max(), table["dominated"].mean())
        rows.append([model_label(cost_model), *map(percent, shares)])
    return Table(["Cost model", "Degenerate", "Lowest set", "Highest set", "Found by row dominance"], rows)


def savings(results: Results) -> Table:
    """Each method's raw cost over the cost-blind tree's, with and without the degenerate matrices."""
    models = [model for model in comparable_models(results) if "c45" in model.methods]
    header = ["Method"]
    for model in models:
        header += [f"{model_label(model.cost_model)}: {subset}" for subset in ("all", "non-degenerate")]
    rows = []
    for method in dict.fromkeys([*results.cheapest_first, "constant"]):
        shifts = [model.shift((method, "c45")) for model in models]
        contrasts = [contrast for shift in shifts for contrast in (shift.with_all, shift.without_degenerate)]
        if method != "c45" and models:
            rows.append([results.labels[method], *(with_ends(contrast.ratio) for contrast in contrasts)])
    return Table(header, rows).marking_columns()


def degeneracy_effect(results: Results) -> Table:
    """The main comparisons, with and without the degenerate matrices."""
    rows = [
        [
            model_label(model.cost_model),
            results.ratio_name(shift.pair),
            with_ends(shift.with_all.ratio),
            with_ends(shift.without_degenerate.ratio),
            with_ends(shift.change.ratio, ".3f"),
            "verdict" if shift.changes_verdict else "size" if shift.changes_size else "nothing",
        ]
        for model in comparable_models(results)
        for shift in model.main_shifts
    ]
    header = ["Cost model", "Ratio", "All matrices", "Non-degenerate", "Second over first", "What changes"]
    return Table(header, rows, 2)
