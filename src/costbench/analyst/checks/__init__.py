"""What a table must be checked for before a saving can be believed. `checklist.py` lists the checks."""
