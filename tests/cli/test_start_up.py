"""A command on a saved model and a few rows is nearly all imports, so it must leave out the slow ones."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import EXAMPLES, ROOT, costbench, days_from

from costbench.analyst.compare.setup import set_up
from costbench.analyst.model.refitting import model_of
from costbench.analyst.options import DEFAULT_METHODS, Options
from costbench.methods.built_in import METHODS

SLOW = {"numba", "pandas", "scipy", "sklearn", "skops"}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def slow_imports(*commands):
    """Of a new process that runs these commands."""
    program = (
        "import sys; from costbench.cli.main import main\n"
        f"for command in {[list(map(str, command)) for command in commands]}: assert not main(command)\n"
        "print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    return SLOW & set(printed.splitlines()[-1].split())


def loans_with_every_kind_of_column():
    table = pd.read_csv(EXAMPLES / "loans.csv").drop(columns="loan_id").head(600)
    rng = np.random.default_rng(0)
    says_bad = [(table["outcome"] == "bad") ^ (rng.random(len(table)) < 0.3) for _ in range(3)]
    words = ["rang", "about", "the", "fee", "and", "asked", "for", "a", "new", "card"]
    return table.assign(
        opened=days_from("2024-01-01", 7 * rng.integers(50, size=len(table)) + 5 * says_bad[0].to_numpy()),
        postcode=[f"{'NS'[is_bad]}W{rng.integers(70)}" for is_bad in says_bad[1]],
        remark=[" ".join([*rng.choice(words, 6), "late" if is_bad else "paid"]) for is_bad in says_bad[2]],
    )


def test_predict_on_a_few_rows_imports_no_slow_library_and_answers_alike(tmp_path):
    table = loans_with_every_kind_of_column()
    table.head(4).mask(np.eye(4, table.shape[1], 2, bool)).to_csv(tmp_path / "new.csv", index=False)
    setup = set_up(table, EXAMPLES / "costs-by-row.csv", Options("outcome", bags=5))
    commands = []
    for name in set(DEFAULT_METHODS) - {"weighting"}:  # It takes no third action. Its model is a tree.
        model = model_of(setup, METHODS[name], setup.fit_final(METHODS[name]))
        kinds = {type(feature).__name__ for feature in model.features.derived}
        assert kinds == {"DateFeature", "CodeEffects", "WordEffects"}
        model.save(tmp_path / name)
        commands.append(["predict", tmp_path / name, tmp_path / "new.csv", "--out", tmp_path / f"{name}.csv"])

    assert not slow_imports(*commands)
    for *command, out in commands:  # This process has the kernels.
        assert costbench(*command, tmp_path / "compiled.csv") == 0
        assert out.read_text() == (tmp_path / "compiled.csv").read_text()


def test_nor_does_a_model_of_a_log_or_export():
    stored = ROOT / "tests/stored"
    assert not slow_imports(
        ["predict", stored / "format-7/overlap.skops", stored / "format-7/overlap.rows.csv"],
        ["predict", stored / "format-7/overlay.skops", stored / "format-7/overlay.rows.csv"],
        ["export", stored / "format-4/rules.skops", "--dialect", "sqlite", "--table", "loans"],
    )
