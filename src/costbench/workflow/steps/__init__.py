"""One module per rule, each with a `run` function that imports only what it needs."""
