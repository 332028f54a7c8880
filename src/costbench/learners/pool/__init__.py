"""The calibrated pool behind `recommended`, and its members."""
