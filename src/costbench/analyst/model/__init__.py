"""The saved model: how it is made and stored, and how it decides and screens new rows."""
