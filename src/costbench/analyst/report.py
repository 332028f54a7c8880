"""report.html: one page that needs no other file."""

import base64
import io
from collections.abc import Sequence

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from costbench.analyst import verdict
from costbench.analyst.comparison import Comparison
from costbench.analyst.inputs import describe_data
from costbench.costs.words import cost_sentences, threshold_sentence
from costbench.experiment.scores import reliability
from costbench.figures.calibration import draw_reliability
from costbench.figures.style import grid, house_style

MAX_CURVES = 4


def render_report(comparison: Comparison, source: str, warnings: Sequence[str]) -> str:
    data = comparison.labelled.dataset
    confusions = {
        outcome.method: np.zeros(comparison.costs.values.shape, int) for outcome in comparison.outcomes
    }
    for outcome in comparison.outcomes:
        np.add.at(confusions[outcome.method], (outcome.decisions, data.y), 1)
    environment = Environment(
        loader=PackageLoader("costbench.analyst", "."), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html.jinja").render(
        comparison=comparison,
        words=verdict,
        source=source,
        warnings=warnings,
        classes=data.classes,
        rarer=data.classes[data.frequencies.argmin()],
        costs=cost_sentences(comparison.costs),
        threshold=threshold_sentence(comparison.costs),
        data=describe_data(comparison.labelled),
        confusions=confusions,
        diagram=_reliability_diagram(comparison),
    )


def _reliability_diagram(comparison: Comparison) -> str:
    """A base64 PNG, of the cheapest methods that have probabilities. The constant always has."""
    scored = [(o.method, o.probabilities) for o in comparison.outcomes if o.probabilities is not None][
        :MAX_CURVES
    ]
    lines = [
        (method, *line) for method, p in scored for line in reliability(p, comparison.labelled.dataset.y)
    ]
    bins, image = pd.DataFrame(lines, columns=["method", "count", "predicted", "observed"]), io.BytesIO()
    with house_style():
        figure, ((ax,),) = grid(1, 1, 3.2, 3.6)
        draw_reliability(ax, bins, {method: method for method, _ in scored})
        ax.set(xlabel="Predicted probability", ylabel="Observed frequency")
        if ax.get_legend_handles_labels()[0]:
            ax.legend(loc="upper left")
        figure.savefig(image, format="png", dpi=240, metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode()
