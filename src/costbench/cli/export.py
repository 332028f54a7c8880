"""costbench export: write a saved model as one SQL query."""

import sys
from pathlib import Path

from costbench.analyst.model.cost_model import load_model
from costbench.analyst.sql.export import notes_on, to_sql
from costbench.analyst.sql.scorers import unknown_part
from costbench.cli.terminal import say
from costbench.common.errors import NotAllowedError


def run(model: Path, to: str, dialect: str, table: str, schema: str | None, column: str | None) -> None:
    try:
        loaded = load_model(model)
    except NotAllowedError:  # There is no need to allow what could not be exported anyway.
        raise unknown_part().for_user("The model") from None
    query = to_sql(loaded, dialect, table, schema=schema, column=column)
    say(notes_on(loaded, column), sys.stderr)
    print(query)
