"""A user's own estimator in a model file. `saving.py` is the way in."""
