"""Which LaTeX tables there are. Apart from tables.py, so that the Snakefile need not import pandas."""

LATEX_TABLES = [
    "datasets",
    "synthetic",
    "probability_scores",
    "degeneracy",
    "savings",
    "degeneracy_effect",
    "relative_costs",
    "ranks",
    "pairs",
    "coverage",
]
