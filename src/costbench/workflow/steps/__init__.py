"""What the rules' jobs run: one module for each step, with a function `run`.

The modules stay apart, however short. A job imports only its own, and is run again only after an edit to what
that imports.

A step may also have a function `preload`, for what all of its jobs would load after their imports. The fork
server calls it once, and the jobs must work without it.
"""
