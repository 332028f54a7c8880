"""Every check on an analyst's table, in the order in which `compare` makes them. All come before training.

A check either puts the fault right by itself, or stops and asks. docs/verdict.md describes them.
Their thresholds are constants in each check's module.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from costbench.analyst.checks.dates import find_time, test_rows_from_the_past
from costbench.analyst.checks.identifiers import find_identifiers
from costbench.analyst.checks.leaks import leaking_columns
from costbench.analyst.checks.missing_outcomes import selected_outcomes
from costbench.analyst.checks.past_actions import recorded_actions
from costbench.analyst.checks.table import Roles, Table
from costbench.common.errors import InputError

if TYPE_CHECKING:
    from costbench.analyst.inputs import Inputs

# Faults that are put right, by giving a column its role.
REMEDIES: list[Callable[[Table, Roles], None]] = [
    find_time,  # Rows have dates: test forward in time.
    find_identifiers,  # A customer has several rows: keep them in one fold. No identifier predicts.
]

# Faults that only the table's owner can settle. Each check gives a question for each column at fault.
QUESTIONS: list[Callable[[Inputs], Iterator[str]]] = [
    selected_outcomes,  # Outcomes are blank for those who were declined.
    recorded_actions,  # A column records an action that may have changed the outcome.
    leaking_columns,  # A column gives the answer away.
    test_rows_from_the_past,  # A test file is not later than the training rows.
]


def find_roles(table: Table) -> Roles:
    """What each column is for, beyond what the user has said."""
    roles = Roles()
    for remedy in REMEDIES:
        remedy(table, roles)
    return roles


def ask_questions(inputs: Inputs) -> None:
    """Raise an InputError with all the questions, if there are any, so that one run finds them all."""
    questions = [*inputs.roles.questions, *(question for check in QUESTIONS for question in check(inputs))]
    if len(questions) == 1:
        raise InputError(f"{inputs.source}: {questions[0]}")
    if questions:
        listed = "".join(f"\n- {question}" for question in questions)
        raise InputError(f"{inputs.source}: there are {len(questions)} things to settle first.{listed}")
