"""Judging decisions on a log, in which each row shows the outcome of only the action that it got.

`propensities` has the chances of the actions, and `balance` tests them. `overlap` finds which actions can be
judged on which rows. `doubly_robust` estimates what each would have cost, and `evaluator` charges that.
docs/logs.md explains the method.
"""
