"""The `costbench` command."""
