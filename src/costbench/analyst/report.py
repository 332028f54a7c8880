"""report.html: one page that needs no other file."""

import base64
import io
from collections.abc import Sequence

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from costbench.analyst import verdict
from costbench.analyst.comparison import Comparison
from costbench.costs.words import threshold_sentence
from costbench.evaluation.scores import reliability
from costbench.figures.calibration import draw_reliability
from costbench.figures.panels import grid
from costbench.figures.style import house_style

MAX_CURVES = 4


def render_report(comparison: Comparison, saved: str | None, warnings: Sequence[str]) -> str:
    """The page. `saved` is the method in the model file."""
    inputs = comparison.setup.inputs
    data = inputs.labelled.dataset
    confusions = {}
    for outcome in comparison.outcomes:
        confusions[outcome.method] = np.zeros((len(inputs.costs.actions), len(data.classes)), int)
        np.add.at(confusions[outcome.method], (outcome.decisions, data.y), 1)
    environment = Environment(
        loader=PackageLoader("costbench.analyst", "."), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html.jinja").render(
        comparison=comparison,
        inputs=inputs,
        words=verdict,
        sentences=verdict.verdict(comparison, saved),
        warnings=warnings,
        classes=data.classes,
        actions=inputs.costs.actions,
        rarer=data.classes[data.frequencies.argmin()],
        threshold=None if inputs.limits else threshold_sentence(inputs.stated),
        confusions=confusions,
        diagram=_reliability_diagram(comparison),
    )


def _reliability_diagram(comparison: Comparison) -> str:
    """A base64 PNG, of the cheapest methods that have probabilities. The constant always has."""
    y = comparison.setup.inputs.labelled.dataset.y
    probabilities = {o.method: o.probabilities for o in comparison.outcomes if o.probabilities is not None}
    shown = list(probabilities)[:MAX_CURVES]
    lines = [(method, *line) for method in shown for line in reliability(probabilities[method], y)]
    bins = pd.DataFrame(lines, columns=["method", "count", "predicted", "observed"])
    image = io.BytesIO()
    labels = {method: method for method in shown}
    with house_style(labels=labels):
        figure, ((ax,),) = grid(1, 1, 3.2, 3.6)
        draw_reliability(ax, bins, labels)
        ax.set(xlabel="Predicted probability", ylabel="Observed frequency")
        if ax.get_legend_handles_labels()[0]:
            ax.legend(loc="upper left")
        figure.savefig(image, format="png", dpi=240, metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode()
