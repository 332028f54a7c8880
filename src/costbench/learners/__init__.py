"""The learners of the calibrated methods, one to a file, each with its own export to plain arrays."""
