"""What only the study computes: its questions, side experiments, synthetic domains and result tables."""
