# iris is downloaded and small. `rows` makes loans count as large. One job of `flaky` fails once.
datasets: [iris, loans]
custom_datasets:
  loans: {path: loans.csv, target: outcome, drop: [loan_id], rows: 50000}
methods: [constant, metacost, bagcost, flaky]
custom_methods:
  flaky: {estimator: "fails_once.py:FailsOnce"}
matrices: 5
folds: 3
bags: 5
synthetic_sizes: [50]
synthetic_repeats: 1
simulations: 10
