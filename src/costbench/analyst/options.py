"""The defaults and bounds of `compare`'s options, which the command and the function share."""

DEFAULT_METHODS = ("c45", "weighting", "metacost", "bagcost", "logistic", "forest", "recommended")
BOUNDS = {"folds": (2, 1000), "bags": (1, 10_000), "seed": (0, 2**32 - 1), "jobs": (1, 1000)}
OUTPUTS = ("summary.csv", "report.html", "model.skops")
