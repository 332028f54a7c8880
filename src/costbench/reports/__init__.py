"""Findings and LaTeX tables, written from result tables alone."""
