"""The methods themselves, on encoded arrays. Both the estimators and the study call these."""
