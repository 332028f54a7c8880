"""The files that jobs hand to one another."""
