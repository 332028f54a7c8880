"""Why one case got its decision, and what would change it. `explainer.py` is the way in."""
