"""Cost against CPU time, for our methods and for CatBoost and AutoGluon."""
