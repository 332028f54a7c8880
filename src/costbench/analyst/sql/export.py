"""A model's query, and what its user should know about it."""

from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.sql.decisions import decision
from costbench.analyst.sql.dialects import DIALECTS
from costbench.analyst.sql.query import NotExportableError, Query
from costbench.common.errors import InputError, check_choice, listing

DECISION = "decision"
BESIDE_TODAYS = "model_decision"  # for a model that reads a column called decision


def to_sql(
    model: CostModel, dialect: str, table: str, *, schema: str | None = None, column: str | None = None
) -> str:
    """One SELECT of a table's columns and of each row's decision, which is the one that `predict` gives.

    The decision is NULL for a row that `predict` would refuse. `CostModel.to_sql` explains the arguments.
    """
    query = Query(DIALECTS[check_choice(dialect, "dialect", DIALECTS)])
    quoted = query.dialect.identifier
    source = quoted(table) if schema is None else f"{quoted(schema)}.{quoted(table)}"
    column = _default_column(model) if column is None else column
    if _is_among(column, _columns_read(model)):
        raise InputError(f"The model reads a column {column!r}, so the new column needs another name.")
    try:
        return query.select(decision(query, model), source, quoted(column))
    except NotExportableError as cause:
        raise cause.for_user(model.method) from None


def notes_on(model: CostModel, column: str | None = None) -> list[str]:
    """Sentences on where the query differs from what a user of `predict` may expect."""
    notes = []
    if column is None and _default_column(model) != DECISION:
        notes.append(f"The model reads the column {DECISION!r}, so its own is called {BESIDE_TODAYS!r}.")
    elif column is None and _is_among(DECISION, _other_known_columns(model)):
        notes.append(
            f"The training table had a column {DECISION!r}. If this table has one too, the database will "
            "call the name ambiguous. Then give the new column another name with --column."
        )
    notes += [
        f"The query keeps the limit of {limit} on {action} by its price: it decides each row alone, as "
        "predict decides a few rows, and does not count them. A row that ties at the price is turned away."
        for action, limit in model.limits.items()
    ]
    if dated := [own.name for own in model.columns if own.name in model.form.dates]:
        notes.append(
            f"Store {listing(dated)} as dates or times without a zone, or as text such as 2024-03-31 14:30."
        )
    notes.append(
        "A row with a cell that the query cannot read, or without a value that its costs need, gets NULL."
    )
    return notes


def _default_column(model: CostModel) -> str:
    return BESIDE_TODAYS if _is_among(DECISION, _columns_read(model)) else DECISION


def _columns_read(model: CostModel) -> list[str]:
    return [*(column.name for column in model.columns), *model.costs.columns]


def _other_known_columns(model: CostModel) -> list[str]:
    baseline = model.promise and model.promise.baseline
    return [model.target, *model.carried, model.log.action if model.log else "", baseline or ""]


def _is_among(name: str, names: list[str]) -> bool:
    """As SQLite and DuckDB compare names."""
    return name.lower() in map(str.lower, names)
