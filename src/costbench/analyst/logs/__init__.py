"""What `compare` and `evaluate` do with `--action`: read a log, check it, and say what it cannot show."""
