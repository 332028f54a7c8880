"""The three databases, each with the ways in which a user would load a CSV file into it."""

import csv
import io
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pandas as pd
from filelock import FileLock

CONDA_FOLDER = Path(tempfile.gettempdir()) / "costbench-postgresql"


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def as_texts(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def as_typed(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


class SQLite:
    dialect = "sqlite"

    def __init__(self):
        self.connection = sqlite3.connect(":memory:")

    def load(self, path, typed, table="cases"):
        """As pandas does, or with only text, as `.import` does."""
        frame = as_typed(path) if typed else as_texts(path)
        frame.to_sql(table, self.connection, index=False, if_exists="replace")

    def run(self, sql):
        cursor = self.connection.execute(sql)
        return pd.DataFrame(
            cursor.fetchall(), columns=[own[0] for own in cursor.description or ()], dtype=object
        )

    def close(self):
        self.connection.close()


class DuckDB(SQLite):
    dialect = "duckdb"

    def __init__(self):
        self.connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})

    def load(self, path, typed, table="cases"):
        source = (
            f"read_csv(?, header = true, delim = ',', quote = '\"', escape = '\"', all_varchar = {not typed})"
        )
        self.connection.execute(f"CREATE OR REPLACE TABLE {quoted(table)} AS FROM {source}", [str(path)])


class Postgres:
    dialect = "postgres"

    def __init__(self, programs, folder):
        self._psql = [programs / "psql", "-X", "-q", "--csv", "-h", folder, "-U", "tester", "-d", "postgres"]

    def load(self, path, typed, table="cases"):
        frame = as_typed(path) if typed else as_texts(path)
        kinds = {"f": "double precision", "i": "bigint", "b": "boolean"}
        columns = ", ".join(f"{quoted(name)} {kinds.get(frame[name].dtype.kind, 'text')}" for name in frame)
        name = quoted(table)
        # In one transaction it fills no gaps in earlier pages, so the rows keep their order.
        self.run(
            f"BEGIN; DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({columns});\n"
            f"COPY {name} FROM STDIN (FORMAT csv, HEADER);\n{frame.to_csv(index=False)}\\.\n"
            f"ANALYZE {name}; COMMIT"
        )

    def run(self, sql):
        command = [*self._psql, "-v", "ON_ERROR_STOP=1", "-P", "null=<null>"]
        done = subprocess.run(command, input=sql, capture_output=True, encoding="utf-8", env=_environment())
        if done.returncode:
            raise RuntimeError(done.stderr[:500])
        header, *rows = list(csv.reader(io.StringIO(done.stdout))) or [[]]
        return pd.DataFrame(
            [[None if own == "<null>" else own for own in row] for row in rows], None, header, object
        )


def _environment():
    """Without the user's own settings, which could name another server."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    return others | {"PGCLIENTENCODING": "UTF8", "PGOPTIONS": "-c statement_timeout=10min"}


def _installed():
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *on_path, *CONDA_FOLDER.glob("bin/initdb")]
    return found[0].parent if found else None


def postgres_programs():
    """The folder of PostgreSQL's programs. If there is none, it installs conda-forge's or Debian's."""
    with FileLock(f"{CONDA_FOLDER}.lock"):
        if not _installed() and shutil.which("micromamba"):
            subprocess.run(
                ["micromamba", "create", "-qy", "-p", CONDA_FOLDER, "-c", "conda-forge", "postgresql"]
            )
        if not _installed() and shutil.which("apt-get") and os.geteuid() == 0:
            environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
            for step in (["update"], ["install", "-y", "--no-install-recommends", "postgresql"]):
                subprocess.run(["apt-get", "-qq", *step], check=True, env=environment)
    programs = _installed()
    assert programs, "These tests need PostgreSQL. Install it or micromamba, or run them as root on Debian."
    return programs


@contextmanager
def postgres_server():
    """A server of its own, which listens only on a socket in a private folder."""
    programs = postgres_programs()
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:  # pytest's folders are too long for a socket.
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(
                command, check=True, user=user, cwd=folder, env=_environment(), stdout=subprocess.DEVNULL
            )

        run("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-k {folder} -c listen_addresses= -c fsync=off", "-w", "start")
        try:
            yield Postgres(programs, folder)
        finally:
            run("pg_ctl", "-m", "immediate", "-w", "stop")
