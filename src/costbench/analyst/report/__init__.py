"""What `compare` and `evaluate` write: the verdict in words, report.html and the other files."""
