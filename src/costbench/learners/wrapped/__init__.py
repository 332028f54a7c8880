"""Any scikit-learn classifier or Pipeline as a learner."""
