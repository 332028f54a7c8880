"""A study's result tables: their columns, reading them, and comparisons across data sets."""
