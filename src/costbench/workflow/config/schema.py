"""The keys of a study's config, with their types and defaults. docs/reference/config.md explains them."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from costbench.learners.base_learners import DEFAULT_BASE_LEARNER
from costbench.study.findings.contents import PAPER_QUESTIONS
from costbench.study.findings.page_size import NARROWEST, WIDEST
from costbench.workflow.config.cost_entries import CostModelEntry
from costbench.workflow.config.dataset_entries import DatasetEntry
from costbench.workflow.config.experiment_entries import ExperimentEntry
from costbench.workflow.config.method_entries import NAME_ALONE, Bags, BaseLearnerEntry, MethodEntry
from costbench.workflow.config.types import (
    ANY_DATASET,
    BY_DATASET,
    KEYED,
    LISTED,
    Folder,
    Section,
    Text,
    Texts,
    none_for,
    whole,
)

DEFAULT_PAIRS = [["bagcost", "metacost"], ["bagcost", "c45"], ["bagcost", "constant"]]


class Config(Section):
    """A whole config. A new key needs a default here, since the configs of earlier releases lack it."""

    datasets: Texts
    methods: Texts
    cost_models: Texts
    questions: Texts = PAPER_QUESTIONS
    matrices: Annotated[int, whole(1, 1_000_000)] = 100
    sound_only: bool = False
    folds: Annotated[int, whole(2, 1_000)] = 10
    train_share: Annotated[float, Field(ge=0.01, le=0.99)] | None = None
    repeats: Annotated[dict[str, Annotated[int, whole(1, 1_000)]], KEYED, BY_DATASET] = {ANY_DATASET: 1}
    bags: Bags = 50
    seed: Annotated[int, whole(0, 2**63)] = 2000
    base_learner: BaseLearnerEntry = DEFAULT_BASE_LEARNER
    pairs: Annotated[
        list[Texts], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
    ] = DEFAULT_PAIRS
    focus_method: Text | None = None
    bootstrap_draws: Annotated[int, whole(100, 10_000)] = 1000  # Released configs have it; nothing reads it.
    synthetic: bool = True
    synthetic_sizes: Annotated[list[Annotated[int, whole(10, 10**6)]], Field(min_length=1), LISTED] = [
        50,
        200,
        800,
        3200,
    ]
    synthetic_repeats: Annotated[int, whole(1, 1_000)] = 10
    simulations: Annotated[int, whole(10, 1_000_000)] = 500
    coverage_sizes: Annotated[list[Annotated[int, whole(20, 10**5)]], Field(min_length=1), LISTED] = [
        150,
        500,
    ]
    log_rows: Annotated[int, whole(100, 10**6)] = 1000
    ranked_logs: Annotated[int, whole(1, 10_000)] = 10
    experiments: Annotated[dict[str, ExperimentEntry], KEYED] = {}
    published_savings: Annotated[dict[str, Annotated[dict[str, float], KEYED]], KEYED] = {}
    folds_per_job: Annotated[Annotated[int, whole(1, 10**6)] | None, none_for("auto")] = None
    results_dir: Folder = "results"
    figures_dir: Folder = "figures"
    figure_width: Annotated[float, Field(ge=NARROWEST, le=WIDEST)] | None = None
    custom_datasets: Annotated[dict[str, DatasetEntry], KEYED] = {}
    custom_cost_models: Annotated[dict[str, CostModelEntry], KEYED] = {}
    custom_methods: Annotated[dict[str, Annotated[MethodEntry, NAME_ALONE]], KEYED] = {}
