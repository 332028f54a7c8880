"""The checks that stop `compare` before any training, and ask the table's owner a question.

Two more checks run as the table is read, and put the fault right by themselves: `dates.find_time` and
`identifiers.find_identifiers`. docs/verdict.md describes them all. Each module has its own thresholds.
"""

from collections.abc import Callable, Iterator

from costbench.analyst.checks.leaks import leaking_columns, test_rows_from_the_past
from costbench.analyst.checks.missing_outcomes import selected_outcomes
from costbench.analyst.checks.past_actions import recorded_actions
from costbench.analyst.inputs import Inputs
from costbench.common.faults import raise_questions

# Each check gives a question for each column at fault.
QUESTIONS: list[Callable[[Inputs], Iterator[str]]] = [
    selected_outcomes,  # Outcomes are blank for those who were declined.
    recorded_actions,  # A column records an action that may have changed the outcome.
    leaking_columns,  # A column gives the answer away.
    test_rows_from_the_past,  # A test file is not later than the training rows.
]


def ask_questions(inputs: Inputs) -> None:
    """Raise an InputError with all the questions, if there are any, so that one run finds them all."""
    questions = [*inputs.roles.questions, *(question for check in QUESTIONS for question in check(inputs))]
    raise_questions(inputs.source, questions)
