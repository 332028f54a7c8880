"""Cross-validation, scores and statistics, shared by the workflow and `costbench compare`."""
