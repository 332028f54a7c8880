from contextlib import closing

import pytest
from analyst.sql.databases import DuckDB, SQLite, postgres_server


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(
    params=["sqlite", *(pytest.param(own, marks=pytest.mark.slow) for own in ("duckdb", "postgres"))]
)
def database(request):
    if request.param == "postgres":
        yield request.getfixturevalue("postgres")
        return
    with closing(SQLite() if request.param == "sqlite" else DuckDB()) as opened:
        yield opened
