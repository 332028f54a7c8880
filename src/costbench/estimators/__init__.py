"""The scikit-learn estimators."""

from costbench.estimators import old_pickles

old_pickles.register()
