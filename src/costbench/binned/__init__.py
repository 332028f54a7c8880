"""Compiled binary trees on binned columns, of which the forests and the boosted models are made."""
