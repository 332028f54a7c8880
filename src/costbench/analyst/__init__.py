"""One table and its costs: the comparison of methods, its verdict and report, and the saved model."""
