"""What methods are built from: splits, bagging, relabelling, reweighting and calibration."""
