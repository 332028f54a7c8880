"""The study's result tables and their columns. docs/reference/outputs.md says what the columns mean."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from costbench.common.files import write_csv

RESULTS_FORMAT = 2  # In format 1, intervals left out the variation of the training rows.
OWN_COST = "none"  # as method_coverage's `second`: the interval is on one cost, and not on a difference
SINGLE_MODEL = "single_model"  # as a synthetic table's `method`: one unbagged model's label
SINGLE_SHARES = "single_shares"  # the same: one unbagged tree's leaf shares
WITHOUT_COPIES = "hard_without_copies"  # the same: hard votes of bags in which a row counts only once
PICKS = "picks"  # the same: how often models from independent samples pick each class
# The values of the columns that only the question `logged` has.
RANDOM, UNEVEN, ESTIMATED = "random", "uneven", "estimated"  # `logging`
AS_LOGGED, BEST_SINGLE = "as_logged", "best_single"  # `baseline`
FIXED, PICKED = "fixed", "picked"  # `policy`
SEPARATE_MODELS, SHARED_MODEL = "separate", "shared"  # `form`
DOUBLY_ROBUST = "doubly_robust"  # `estimator`
Row = Mapping[str, object]  # by column
WORK_INDEX = "work/index.json"  # by data set: the file from which its estimates and decisions are found
DESCRIPTIONS = {
    "datasets": "dataset rows attributes nominal classes missing_cells imbalance",
    "degeneracy": "dataset cost_model matrices dominated degenerate",
    "checksums": "dataset cost_model data folds costs",
}
PER_DATASET = {
    "costs": "dataset cost_model matrix method cost degenerate",
    "summary": "dataset cost_model method cost relative_cost",
    "folds": "dataset cost_model method repeat fold cost fit_seconds",
    "standings": "dataset cost_model method relative_cost ci_low ci_high fit_seconds",
    "tuning": "dataset method repeat fold cost_model matrix parameter value",
    "subsets": "dataset cost_model subset method matrices cost relative_cost",
    "pairs": "dataset cost_model subset first second wins ties losses",
    "differences": "dataset cost_model first second difference ci_low ci_high",
    "probability_scores": "dataset method brier log_loss",
    "reliability": "dataset method count predicted observed",
    "bag_counts": "dataset method bags relative_cost",
    "cost_curves": "dataset method probability_cost normalised_cost",
    "smoothing": "dataset cost_model added towards relative_cost bagcost_relative_cost",
    "method_coverage": "dataset rows costs first second samples coverage width test_rows_coverage",
    "wrong_costs": "dataset cost_model method error relative_cost right_relative_cost can_decide_again",
}
STATED_COSTS = {
    "savings": "dataset method cost savings ci_low ci_high cost_model splits split_error averaged_savings "
    "ruled_out",
    "savings_differences": "dataset cost_model first second difference ci_low ci_high split_error",
    "single_actions": "dataset cost_model action total_cost",
}
LOGGED = {
    "log_coverage": "dataset logging estimator baseline policy rows logs true_saving bias bias_error "
    "coverage overstated own_rows_coverage width ideal_width",
    "log_costs": "dataset logging log rows method form estimated_cost true_cost all_labels_cost",
    "experiment_outcomes": "experiment action rows outcome gain share",
    "experiment_savings": "experiment price best_action method form treated baseline saving ci_low ci_high",
}
ACROSS_DATASETS = {
    "methods": "method label kind compared math",
    "ranks": "cost_model method datasets mean_rank relative_cost ci_low ci_high",
    "leaderboard": "cost_model rank method datasets relative_cost ci_low ci_high mean_rank fit_seconds "
    "ratio ratio_low ratio_high sets_won sets_lost p_holm",
    "leads": "dataset cost_model rank method relative_cost extra_cost ci_low ci_high p_holm",
    "across_coverage": "cost_model first second population datasets draws coverage overstated "
    "widened_coverage",
    "friedman": "cost_model datasets methods statistic p",
    "wilcoxon": "cost_model first second first_cheaper second_cheaper p p_holm",
}
SYNTHETIC = {
    "synthetic": "domain learner rows method probability_error excess_cost pick_error one_class "
    "probability_error_margin excess_cost_margin pick_error_margin",
    "synthetic_ratios": "domain learner rows cost_ratio method flagged excess_cost unanimous "
    "flagged_margin excess_cost_margin",
    "synthetic_votes": "domain learner rows method truth vote low high",
    "synthetic_regions": "domain learner rows method decisions",
    "synthetic_columns": "domain rows columns rotated noise best_error method sample probability_error "
    "pick_error uncorrected_pick_error leaves",
}
SIMULATED = {
    "degeneracy_sweep": "cost_model classes imbalance draws dominated degenerate",
    "coverage": "cost_ratio rows simulations cost_coverage difference_coverage",
}
TRAINED = PER_DATASET | STATED_COSTS | LOGGED | ACROSS_DATASETS
_ALL = TRAINED | DESCRIPTIONS | SYNTHETIC | SIMULATED
COLUMNS = {name: columns.split() for name, columns in _ALL.items()}
# A results folder of an earlier release lacks these tables and columns, which is as if they were empty.
# Published results of any format may lack the optional ones.
OPTIONAL_TABLES = {"checksums", "folds", "standings", "tuning", "leaderboard", "leads"}
OPTIONAL_TABLES |= {"across_coverage", "synthetic_columns", "experiment_outcomes", "experiment_savings"}
ADDED_TABLES = {*STATED_COSTS, "smoothing", "method_coverage", "synthetic_ratios", *OPTIONAL_TABLES}
ADDED_COLUMNS = {"ranks": COLUMNS["ranks"][5:], "synthetic": COLUMNS["synthetic"][6:], "methods": ["math"]}
ADDED_COLUMNS["leaderboard"] = COLUMNS["leaderboard"][9:]
# The tables that only some questions need. A study that asks none of them may leave such a table with its
# header alone, and published results then lack it.
NEEDED_BY = {
    **{name: {"votes"} for name in SYNTHETIC},
    **{name: {"matrices", "methods"} for name in SIMULATED},
    **{name: {"methods"} for name in ("bag_counts", "cost_curves", "smoothing")},
    **{name: {"real_costs"} for name in STATED_COSTS},
    **{name: {"logged"} for name in LOGGED},
    "method_coverage": {"intervals"},
    "wrong_costs": {"wrong_costs"},
}
SUMMARY_TABLES = [name for name in COLUMNS if name != "costs"]  # All that figures and findings need.
TIME_COLUMN = "fit_seconds"  # the only one that differs between two runs of a study


def required_columns(name: str) -> list[str]:
    """The columns that a table has had in every release."""
    return [column for column in COLUMNS[name] if column not in ADDED_COLUMNS.get(name, [])]


def in_column_order(name: str, rows: Iterable[Row]) -> Iterator[list[object]]:
    """The cells of a table's rows."""
    return ([row[column] for column in COLUMNS[name]] for row in rows)


def write_table(folder: Path, name: str, rows: Iterable[Row]) -> None:
    """Write a whole result table."""
    write_csv(folder / f"{name}.csv", COLUMNS[name], in_column_order(name, rows))
