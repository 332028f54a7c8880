"""What the Snakefile calls: its config, its plan of files, and one step per rule."""
