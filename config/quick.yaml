# The whole chain in under a minute, with no network.
datasets: [sklearn-breast-cancer, sklearn-iris, sklearn-wine]
matrices: 10
folds: 3
bags: 10
synthetic_sizes: [50, 400]
synthetic_repeats: 3
simulations: 40
results_dir: results/quick
figures_dir: figures/quick
