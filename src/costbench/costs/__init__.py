"""Cost matrices: the decision rule, degenerate matrices, cost files and random cost models."""
