"""The experiments of the question `logged`, which run the analyst's own code for logs of past decisions.

`simulated` turns labelled rows into logs, on which `coverage` tests the intervals and `ranking` the methods.
`prices` runs a real experiment. All of them train through `contenders`.
"""
