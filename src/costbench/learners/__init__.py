"""Whatever fits a model: bagging, MetaCost, reweighting, rules, the pool and wrapped estimators."""
