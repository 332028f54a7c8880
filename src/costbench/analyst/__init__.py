"""One data set and one cost matrix: a verdict, a report and a model."""
