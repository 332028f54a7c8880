"""The study's result tables and their columns. docs/reference/outputs.md says what the columns mean."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from costbench.files import write_csv

PER_DATASET = {
    "costs": "dataset cost_model matrix method cost degenerate",
    "summary": "dataset cost_model method cost relative_cost",
    "datasets": "dataset rows attributes nominal classes missing_cells imbalance",
    "degeneracy": "dataset cost_model matrices dominated degenerate",
    "subsets": "dataset cost_model subset method matrices cost relative_cost",
    "pairs": "dataset cost_model subset first second wins ties losses",
    "differences": "dataset cost_model first second difference ci_low ci_high",
    "probability_scores": "dataset method brier log_loss",
    "reliability": "dataset method count predicted observed",
    "bag_counts": "dataset method bags relative_cost",
    "cost_curves": "dataset method probability_cost normalised_cost",
}
ACROSS_DATASETS = {
    "methods": "method label kind compared",
    "ranks": "cost_model method datasets mean_rank relative_cost",
    "friedman": "cost_model datasets methods statistic p",
    "wilcoxon": "cost_model first second first_cheaper second_cheaper p p_holm",
}
SYNTHETIC = {
    "synthetic": "domain learner rows method probability_error excess_cost",
    "synthetic_votes": "domain learner rows method truth vote low high",
    "synthetic_regions": "domain learner rows method decisions",
}
SIMULATED = {
    "degeneracy_sweep": "cost_model classes imbalance draws dominated degenerate",
    "coverage": "cost_ratio rows simulations cost_coverage difference_coverage",
}
COLUMNS = {
    name: columns.split() for name, columns in (PER_DATASET | ACROSS_DATASETS | SYNTHETIC | SIMULATED).items()
}
SUMMARY_TABLES = [name for name in COLUMNS if name != "costs"]  # All that figures and findings need.


def write_table(folder: Path, name: str, rows: Iterable[Sequence[object]]) -> None:
    write_csv(folder / f"{name}.csv", COLUMNS[name], rows)
