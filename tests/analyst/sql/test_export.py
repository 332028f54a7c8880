"""The command, the shape of its query, and what it refuses."""

import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from analyst.sql.checking import decided, fitted, predicted, saved_as
from analyst.sql.databases import quoted
from support import EXAMPLES, ROOT, costbench

from costbench import CostMatrix, InputError
from costbench.analyst.sql import query
from costbench.analyst.sql.export import notes_on, to_sql

NEW = EXAMPLES / "next-month.csv"
LOANS = pd.read_csv(NEW)


def test_the_command_prints_one_select_that_can_be_a_view(database, saved, model, capsys):
    assert costbench("export", saved, "--to", "sql", "--dialect", database.dialect, "--table", "cases") == 0
    select, notes = capsys.readouterr()
    assert select.startswith("SELECT")
    assert "NULL" in notes
    database.load(NEW, typed=True)
    result = database.run(select)
    assert result.iloc[:, :-1].equals(database.run("SELECT * FROM cases"))
    assert result["decision"].tolist() == predicted(model, NEW)

    database.run(f"CREATE VIEW decided AS {select}")
    chosen = database.run("SELECT loan_id FROM decided WHERE decision = 'good' ORDER BY loan_id")
    database.run("DROP VIEW decided")
    assert chosen["loan_id"].tolist() == result["loan_id"][result["decision"] == "good"].tolist()


def test_names_stay_text(database, tmp_path):
    table, column = 'x"; DROP TABLE y; --', "it's 100% \\ nuevo"
    level = ["o'; --", 'a"b', "c\\'", "value1 ß%"]
    rows = pd.DataFrame({"a\"b' \\;%é": level * 20, "value1": np.arange(80) % 3, "true": 1})
    classes = ["no'--", 'sí\\"']
    model = fitted(
        rows.assign(outcome=classes * 40), "c45", CostMatrix([[0, 1], [1, 0]], classes), trust=list(rows)
    )
    database.load(saved_as(tmp_path, rows), typed=True, table=table)
    schema = "public" if database.dialect == "postgres" else "main"
    result = database.run(to_sql(model, database.dialect, table, schema=schema, column=column))
    database.run(f"DROP TABLE {quoted(table)}")
    assert list(result) == [*rows, column]
    assert result[column].tolist() == classes * 40


@pytest.mark.parametrize("name", ["income", "housing"])
def test_a_missing_column_is_an_error(database, model, name, tmp_path):
    database.load(saved_as(tmp_path, LOANS.drop(columns=name)), typed=True)
    with pytest.raises(Exception, match=name):
        decided(database, model)


def test_a_second_column_called_decision_is_an_error(database, model, tmp_path):
    database.load(saved_as(tmp_path, LOANS.assign(decision="old")), typed=True)
    with pytest.raises(Exception, match=r"(?i)ambiguous.*decision|decision.*ambiguous"):
        decided(database, model)
    assert database.run(to_sql(model, database.dialect, "cases", column="new"))["new"][0] in ("good", "bad")
    assert "--column" in notes_on(replace(model, carried=("Decision",)))[0]


@pytest.mark.slow
def test_postgres_takes_each_type_of_number_and_does_not_compile_the_model(postgres, model):
    postgres.load(NEW, typed=True)
    types = {"income": "numeric(12, 2)", "amount": "integer", "years_employed": "real", "housing": "char(9)"}
    postgres.run("".join(f"ALTER TABLE cases ALTER {name} TYPE {kind};" for name, kind in types.items()))
    assert decided(postgres, model) == predicted(model, NEW)
    postgres.run("INSERT INTO cases SELECT cases.* FROM cases, generate_series(1, 300); ANALYZE cases")
    plan = postgres.run(f"EXPLAIN {to_sql(model, 'postgres', 'cases')}").iloc[0, 0]
    assert float(re.search(r"\.\.([\d.]+)", plan)[1]) < 10_000  # It compiles above 100,000.


def test_a_part_without_sql_is_refused(model):
    with pytest.raises(InputError, match=r"estimator of your own.*--methods recommended"):
        to_sql(replace(model, decider=replace(model.decider, model=object())), "duckdb", "cases")


def test_words_are_refused_with_status_2(capsys):
    path = ROOT / "tests/stored/format-6/features.skops"
    assert costbench("export", path, "--dialect", "postgres", "--table", "cases") == 2
    select, message = capsys.readouterr()
    assert (select, "--drop" in message) == ("", True)


@pytest.mark.parametrize(("limit", "advice"), [("MAX_BYTES", "--methods boosting"), ("MAX_WIDTH", "--drop")])
def test_too_large_a_model_is_refused(model, monkeypatch, limit, advice):
    monkeypatch.setattr(query, limit, 5)
    with pytest.raises(InputError, match=advice):
        to_sql(model, "sqlite", "cases")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"dialect": "oracle"}, "unknown dialect"),
        ({"table": ""}, "name ''"),
        ({"column": "Income"}, "another name"),
    ],
)
def test_bad_arguments(model, changes, cause):
    with pytest.raises(InputError, match=cause):
        to_sql(model, **{"dialect": "sqlite", "table": "cases"} | changes)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_the_page_on_sql_runs(database, saved, model, tmp_path, monkeypatch, capsys):
    (command,) = re.findall(r"^costbench (export .*) >", (ROOT / "docs/sql.md").read_text(), re.MULTILINE)
    shutil.copytree(saved.parent, tmp_path / "verdict")
    monkeypatch.chdir(tmp_path)
    assert costbench(*shlex.split(command)) == 0
    database.load(EXAMPLES / "new-loans.csv", typed=False)
    decisions = database.run(capsys.readouterr().out)["decision"].tolist()
    assert decisions == predicted(model, EXAMPLES / "new-loans.csv")


def test_a_wide_model_takes_more_steps_that_are_narrower(database, model, monkeypatch):
    n_steps = to_sql(model, database.dialect, "cases").count("costbench_step")
    monkeypatch.setattr(query, "_AT_ONCE", (10**9, 10))
    monkeypatch.setattr(query, "MAX_WIDTH", 17)
    assert to_sql(model, database.dialect, "cases").count("costbench_step") > n_steps
    database.load(NEW, typed=True)
    assert decided(database, model) == predicted(model, NEW)


def test_an_own_class_is_refused_without_being_opened(capsys):
    model = ROOT / "tests/stored/own-estimator/blend.skops"
    assert costbench("export", model, "--to", "sql", "--dialect", "sqlite", "--table", "cases") == 2
    assert "estimator of your own" in capsys.readouterr().err
