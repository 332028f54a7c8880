# Learning from logs of past decisions, and judging the result on them. Run it with `make logged`.
questions: [logged]
datasets: [german-credit, splice, vehicle, segment]  # with 2, 3, 4 and 7 classes
methods: [constant, c45, metacost, bagcost, logistic, forest, recommended]
log_rows: 1000
simulations: 70  # logs of each kind from each data set, to measure bias and coverage
ranked_logs: 6   # and to rank the methods
folds: 3
bags: 25

custom_datasets:
  hillstrom:
    url: http://www.minethatdata.com/Kevin_Hillstrom_MineThatData_E-MailAnalytics_DataMiningChallenge_2008.03.20.csv
    sha256: 0e5893329d8b93cefecc571777672028290ab69865718020c78c7284f291aece
    target: visit
    drop: [conversion, spend]  # They came after the e-mail too.

experiments:
  hillstrom:
    about: >-
      In Kevin Hillstrom's MineThatData e-mail challenge (2008), each customer got one of two e-mails, or none.
      The outcome is 1 if they then visited the site, so prices and savings are in visits.
    action: segment
    control: No E-Mail
    # The data has no costs, so these are our assumptions. A visit is the unit of money.
    gains: {1: 1}
    prices: [0, 0.02, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1, 0.12, 0.14, 0.16]
    methods: [logistic, boosting]

# The question brings its own costs, so the comparison that every study makes is kept small.
cost_models: [uniform_zero_diagonal]
matrices: 1

results_dir: results/logged
figures_dir: figures/logged
