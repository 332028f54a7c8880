"""What a study runs: its cost models, methods and side experiments, and their scoring."""
