"""report.html, for `compare` and for `evaluate`: one page that needs no other file."""
