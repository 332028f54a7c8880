# The default study. Any other config file, or --config key=value, changes only the keys that it names.

# Names from the catalogue (docs/datasets.md) or custom_datasets.
datasets: [
  annealing, breast-cancer, credit-crx, diabetes, echocardiogram, german-credit, glass,
  heart-cleveland, hepatitis, ionosphere, iris, led, lenses, liver-bupa, lung-cancer, lymphography,
  post-operative, primary-tumor, promoters, segment, solar-flare, splice, vehicle, voting, wine, zoo,
]
# docs/method.md lists every built-in method and cost model.
methods: [
  constant, c45, bagging, metacost, metacost_hard, bagcost, bagcost_hard, bagcost_laplace,
  bagcost_calibrated,
]
cost_models: [uniform, prior_ratio, uniform_zero_diagonal, prior_ratio_zero_diagonal]

# What the findings answer. real.yaml asks real_costs, coverage.yaml intervals, and logged.yaml logged.
questions: [votes, matrices, methods]
focus_method: null  # or one of the methods: the findings then open with it against all others

matrices: 100      # per data set and random cost model
sound_only: false  # true draws again whenever a matrix is degenerate
folds: 10
train_share: null  # or, in place of folds, a share such as 0.4 to train on
repeats: 1         # of the whole cross-validation
bags: 50
seed: 2000
base_learner: c45  # or c45_rules, or {estimator: sklearn.tree.DecisionTreeClassifier, params: {min_samples_leaf: 2}}

# Compared matrix by matrix. A method that is in no pair is paired with bagcost.
pairs: [[bagcost, metacost], [bagcost, c45], [bagcost, constant]]

# The synthetic domains, and the simulations of degenerate matrices and of the intervals' coverage.
synthetic: true  # false leaves out the synthetic domains
synthetic_sizes: [50, 200, 800, 3200]
synthetic_repeats: 10
simulations: 500

folds_per_job: auto  # or a number; it changes no result
results_dir: results
figures_dir: figures
figure_width: null   # or inches, such as 3.25 for one column of a paper

# Define your own here, then add their names to the lists above.
custom_datasets:
  # loans: {path: loans.csv, target: outcome, drop: [customer_id]}
  # fixed: {path: train.csv, test_path: test.csv, target: outcome}  # or fold_column, or time
  # suite: {glob: "suite/*.csv", target: class}
  # remote: {url: "https://example.org/data.arff", sha256: "<64 hex digits>", target: class}
custom_cost_models:
  # bank: {file: costs.csv, datasets: [loans]}
  # capped: {file: calls.csv, datasets: [customers], limits: {call: 5%}}
  # mild: {off_diagonal: [1, 10], diagonal: [0, 0]}
  # drawn: {generator: "costs.py:draw"}  # or ordinal, log_uniform or ting
custom_methods:
  # bayes: {estimator: sklearn.naive_bayes.GaussianNB, params: {var_smoothing: 0.01}}
  # mine: {estimator: "methods/mine.py:Mine", kind: costs}
  # knn: {estimator: sklearn.neighbors.KNeighborsClassifier, grid: {n_neighbors: [5, 15]}}  # or tune
  # meta_nb: {method: metacost, base_learner: sklearn.naive_bayes.GaussianNB}
