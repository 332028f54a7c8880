"""Writing a comparison's model file, with another method if the advised one turns out not to be saveable."""

from collections.abc import Callable
from pathlib import Path

from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.refitting import final_model
from costbench.common.errors import InputError


def save_the_best(
    comparison: Comparison, advised: Callable[[], CostModel], path: Path
) -> tuple[str, list[str]]:
    """Save the `advised` model, or else the best that can be saved. Gives its method, and warnings.

    A user's estimator that passed its trial on a few rows may still fail here. The baseline never does.
    """
    methods = comparison.setup.methods
    saveable = [method.name for method in methods if method.can_be_saved]
    own = {method.name for method in methods if not method.is_built_in}
    name = comparison.advice(saveable)
    warnings: list[str] = []
    while True:
        model = advised() if name == comparison.advice() else final_model(comparison, name)
        try:
            model.save(path)
            return model.method, warnings
        except InputError as error:
            if name not in own:
                raise
            warnings.append(str(error))
        saveable.remove(name)
        best = comparison.choose(saveable)  # `advice` would stay with a method that the user has chosen.
        name = best if comparison.savings[best].is_shown else comparison.baseline.method
