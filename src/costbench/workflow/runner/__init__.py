"""Running Snakemake for `costbench run`, and following its progress."""
