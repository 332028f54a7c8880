"""The compiled decision trees, and their one cache."""
