"""`evaluate`: a saved model on newly labelled rows."""
