"""A learning problem in memory: its rows, labels and weights, and the ways to split it."""
