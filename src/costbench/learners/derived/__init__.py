"""Features that are derived from a table's dates, free text and codes, within each training set."""
