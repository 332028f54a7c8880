# How often the 95% intervals hold the truth, under cross-validation of real methods. Run it with `make coverage`.
questions: [intervals]
# The interval's constants were set on these, so put other data sets here for an independent test.
datasets: [splice, segment, adult, bank-marketing, german-credit, credit-crx, diabetes, vehicle]
coverage_sizes: [150, 500]
simulations: 400

# The question brings its own methods and costs, so the comparison that every study makes is kept small.
methods: [constant, bagcost]
cost_models: [uniform_zero_diagonal]
matrices: 1

results_dir: results/coverage
figures_dir: figures/coverage
