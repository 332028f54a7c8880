# A user's config for release 0.1.0. Later releases must run it unchanged.
datasets: [loans, grades]
custom_datasets:
  loans: {path: loans.csv, target: outcome, drop: [loan_id]}
  grades: {path: grades.csv, target: grade}

cost_models: [uniform, prior_ratio_zero_diagonal, bank]
custom_cost_models:
  bank: {file: bank.csv, datasets: [loans]}

methods: [constant, c45, metacost, bagcost, nearby, centroids]
custom_methods:
  nearby: {estimator: "methods/mine.py:CheapestNearby", kind: costs, params: {k: 9}}
  centroids: {estimator: "methods/mine.py:SoftCentroids", kind: probabilities}

matrices: 3
folds: 3
bags: 4
bootstrap_draws: 100
synthetic_sizes: [30]
synthetic_repeats: 1
simulations: 10
