"""A saved model as one SQL query, which gives the decisions of `predict`. Start at export.py."""
