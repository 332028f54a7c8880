# The paper's comparison on four data sets whose costs are known row by row. Run it with `make real`.
questions: [real_costs]
datasets: [tv-churn, give-me-credit, pakdd-credit, bank-marketing]
methods: [
  constant, costs_only, c45, metacost, bagcost, bagcost_hard, bagcost_laplace, bagcost_calibrated,
  logistic, boosting, cost_boosting, recommended,
]
cost_models: [real]
custom_cost_models:
  real:
    file:
      tv-churn: config/costs/tv-churn.csv
      give-me-credit: config/costs/give-me-credit.csv
      pakdd-credit: config/costs/pakdd-credit.csv
      bank-marketing: config/costs/bank-marketing.csv

# The thesis trains on 40% too. Churn has only 449 churners, so its splits vary most.
train_share: 0.4
repeats: {default: 6, tv-churn: 30}
folds_per_job: 10

# From chapter 9 of A. Correa Bahnsen's thesis (2015). The figure marks the highest for each set.
published_savings:
  "Thesis: best of its 29 methods":
    {tv-churn: 0.165, give-me-credit: 0.515, pakdd-credit: 0.315, bank-marketing: 0.497}
  "Thesis: logistic regression, then the cost rule":
    {tv-churn: 0.108, give-me-credit: 0.219, pakdd-credit: 0.315, bank-marketing: 0.497}
  "Thesis: cost-blind forest":
    {tv-churn: -0.003, give-me-credit: 0.147, pakdd-credit: 0.030, bank-marketing: -0.257}

results_dir: results/real
figures_dir: figures/real
