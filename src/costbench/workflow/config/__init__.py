"""A study's config: its keys, their checks, and what its names stand for."""
