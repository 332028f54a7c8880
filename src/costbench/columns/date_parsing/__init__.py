"""The parser that `times` and `dates` share: from a cell's layout to the moments of a whole column."""
