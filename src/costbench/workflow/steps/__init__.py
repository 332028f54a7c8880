"""What the rules' jobs run: one module for each step, with a function `run`.

The modules stay apart, however short. A job imports only its own, and is run again only after an edit to what
that imports.
"""
