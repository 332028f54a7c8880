"""From a config to jobs: each one's settings, its size, and the key that names its file."""
