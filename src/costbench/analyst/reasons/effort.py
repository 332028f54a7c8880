"""How many made-up cases a model is asked about. It goes by the method, so no result depends on a clock."""

from typing import NamedTuple

from costbench.methods.built_in import METHODS
from costbench.methods.for_logs import SHARED

_SINGLE_MODELS = {
    *("baseline", "constant", "constant_in_hindsight", "costs_only", "scores", "scores_recalibrated"),
    *("rules", "c45", "laplace_tree", "weighting", "undersampling", "oversampling"),
    *("metacost", "metacost_hard", "metacost_oob", "metacost_hard_oob", "logistic", "cost_logistic"),
}


class Effort(NamedTuple):
    """Bounds on the work. All but the first two are for each row."""

    n_table_cases: int  # for the columns' average effects, which are found once
    n_steps: int  # into which a numeric column's training values are cut
    n_columns: int  # that are examined as reasons, and as changes
    n_probes: int  # other values for those columns, to see what the row's own values do
    n_trials: int  # other values for them, to find one that turns the decision
    n_rivals: int  # reasons that are tried in every combination, where one may hide another
    n_examples: int  # background cases, where only a few can be afforded
    is_thread_safe: bool = True

    def enough_for(self, n_reasons: int) -> "Effort":
        """The same, or more if it would examine fewer columns than there are to be reasons."""
        if n_reasons <= self.n_columns:
            return self
        return self._replace(n_columns=n_reasons, n_probes=self.n_probes // self.n_columns * n_reasons)


THOROUGH = Effort(250_000, 60, 20, 160, 240, 6, 16)
MODERATE = Effort(100_000, 40, 12, 72, 72, 5, 8)
SPARING = Effort(30_000, 20, 7, 28, 14, 4, 4)


def effort_for(method: str) -> Effort:
    """The slower a method's model is, the less it is asked. A user's own may be very slow."""
    name = method.removesuffix(SHARED)
    if name in _SINGLE_MODELS:
        return THOROUGH
    if name not in METHODS:
        return SPARING._replace(is_thread_safe=False)
    return SPARING if name == "recommended" else MODERATE
