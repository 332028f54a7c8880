"""Cross-validation, and the scores and statistics of its results, for the study and `compare` alike."""
