"""Degenerate cost matrices: how common they are, and what they do to a comparison."""

from costbench.study.findings.question import Question

QUESTION = Question(
    __name__,
    title="2. Do random cost matrices mislead?",
    early_figures={
        "degenerate_share": "descriptions",
        "degeneracy_by_classes": "simulations",
        "simplex": "examples",
    },
)
