"""`compare`: from the options to the folds, the comparison and its result."""
