"""The size of each exported query, and its time in each database against that of `predict`."""

import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from costbench import compare
from costbench.analyst.sql.export import to_sql

ROOT = Path(__file__).parents[1]
METHODS = ("rules", "c45", "logistic", "boosting", "bagcost", "forest", "recommended")
N_DECIDED = 2_000


def more_loans(loans: pd.DataFrame, n_rows: int) -> pd.DataFrame:
    """Loans whose cells are drawn from the example's, with a risk that is not linear."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.choice(loans[name].to_numpy(), n_rows) for name in loans})
    table[["income", "amount"]] = (table[["income", "amount"]] * rng.lognormal(0, 0.1, (n_rows, 2))).round(-1)
    risk = 0.6 * table.late_payments + 2.5 * table.amount / table.income - 0.08 * table.years_employed
    risk += 0.6 * np.sin(table.income / 9_000) + 0.7 * (table.housing == "rent") * (table.purpose == "car")
    return table.assign(outcome=np.where(risk.fillna(0.5) + rng.logistic(size=n_rows) > 2.2, "bad", "good"))


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def run() -> Iterator[tuple[str, str]]:
    sys.path.append(str(ROOT / "tests"))
    from analyst.sql.databases import DuckDB, SQLite, postgres_server

    warnings.simplefilter("ignore")
    loans = pd.read_csv(ROOT / "examples/loans.csv").drop(columns="loan_id")
    larger = more_loans(loans, 20_000 + N_DECIDED)
    with tempfile.TemporaryDirectory() as folder, postgres_server() as postgres:
        path = Path(folder, "cases.csv")
        larger.tail(N_DECIDED).to_csv(path, index=False)
        databases = [SQLite(), DuckDB(), postgres]
        for database in databases:
            database.load(path, typed=True)
        for table in (loans, larger.head(20_000)):
            for method in METHODS:
                options = {"methods": [method], "save": method, "folds": 2, "jobs": 1}
                model = compare(table, "outcome", ROOT / "examples/costs.csv", **options).model
                expected, own_time = timed(model.predict, path)
                results = [f"predict {own_time:.2f} s"]
                for database in databases:
                    query = to_sql(model, database.dialect, "cases")
                    decided, seconds = timed(database.run, query)
                    n_wrong = (decided["decision"] != expected).sum()
                    results.append(
                        f"{database.dialect} {len(query) / 1e6:.2f} MB, {seconds:.2f} s "
                        f"({seconds / own_time:.0f} times), {n_wrong} differ"
                    )
                yield f"SQL of {method} from {len(table):,} rows, on {N_DECIDED:,}", "; ".join(results)
