"""Models for the tests of SQL, and the comparison of their queries with `predict`."""

import warnings

import numpy as np
from support import CREDIT, set_up_for

from costbench import compare
from costbench.analyst.model.refitting import model_of
from costbench.analyst.sql import expressions, models
from costbench.analyst.sql.dialects import DIALECTS
from costbench.analyst.sql.export import to_sql
from costbench.analyst.sql.query import Query
from costbench.analyst.sql.rows import Row


def fitted(table, method, costs=CREDIT, **options):
    """A model without a comparison, and so without a profile."""
    setup = set_up_for(table, costs, methods=[method], bags=4, jobs=1, **options)
    return model_of(setup, setup.method(method), setup.fit_final(setup.method(method)))


def compared(table, method, costs=CREDIT, target="outcome", **options):
    options = {"methods": [method], "folds": 2, "bags": 4, "jobs": 1} | options
    with warnings.catch_warnings(action="ignore"):
        return compare(table, target, costs, save=method, **options).model


def predicted(model, rows):
    with warnings.catch_warnings(action="ignore"):
        return model.predict(rows).tolist()


def decided(database, model):
    return database.run(to_sql(model, database.dialect, "cases")).iloc[:, -1].tolist()


def saved_as(folder, frame):
    frame.to_csv(folder / "cases.csv", index=False)
    return folder / "cases.csv"


def check_decisions(database, model, path, ways=(True,)):
    expected = predicted(model, path)
    for typed in ways:
        database.load(path, typed)
        assert decided(database, model) == expected
    return expected


def computed(database, build):
    """Some values for each row of the table `cases`, as [row, value]. `build` makes them from a query."""
    query = Query(DIALECTS[database.dialect])
    as_text = "quote({})" if database.dialect == "sqlite" else "coalesce(CAST({} AS TEXT), 'NULL')"
    texts = [as_text.format(query.let(value)) for value in build(query)]
    joined = query.let(expressions.chain("|| ' ' ||", texts))
    lines = database.run(query.select(joined, "cases", "answers")).iloc[:, -1]
    return np.array([line.replace("NULL", "nan").split() for line in lines], float)


def check_answers(database, model, path, ways=(True,)):
    """Compare the model's input and its probabilities, which show faults that change no decision here."""

    def build(query):
        inputs = Row(query, model).with_features(model.features.derived)
        by_action = models.probabilities_by_action(query, model.decider.model, inputs)
        chances = by_action or [models.probabilities(query, model.decider.model, inputs)]
        return [*inputs, *(chance for own in chances for chance in own)]

    rows = model.read_rows(path)
    X = model.input_of(rows, range(len(rows)))
    expected = np.hstack([X, model.decider.model.probabilities(X).reshape(len(X), -1)])
    for typed in ways:
        database.load(path, typed)
        np.testing.assert_allclose(computed(database, build), expected, rtol=1e-12, atol=1e-9)
