"""The formats that `predict` writes, and the files that it may replace."""

import pandas as pd
import pytest
from support import CREDIT, EXAMPLES, ROOT, costbench

from costbench import compare, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = ROOT / "tests/cases/promises"
QUICK = {"methods": ["logistic"], "save": "logistic", "folds": 3}
READERS = {
    "a.csv": pd.read_csv,
    "a.csv.gz": pd.read_csv,
    "a.tsv": lambda path: pd.read_csv(path, sep="\t"),
    "a.parquet": pd.read_parquet,
    "a.XLSX": pd.read_excel,
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    out = tmp_path_factory.mktemp("verdict")
    compare(EXAMPLES / "loans.csv", "outcome", CREDIT, out=out, **QUICK)
    return out / "model.skops"


@pytest.mark.parametrize("name", READERS)
def test_the_output_follows_its_extension_and_replaces_only_its_own(saved, tmp_path, name, capsys):
    table = pd.read_csv(CASES / "units-mixed.csv").assign(loan_id=["=1+1", *map("L{}".format, range(59))])
    table.to_csv(tmp_path / "new.csv", index=False)
    command = ["predict", saved, tmp_path / "new.csv", "--raw", "--out", tmp_path / name]
    assert [costbench(*command), costbench(*command)] == [0, 0]
    written = READERS[name](tmp_path / name).fillna({"note": ""})
    pd.testing.assert_frame_equal(written, load_model(saved).score(table)[0], check_dtype=False)

    own_log = pd.DataFrame({"case": [1], "decision": ["approve"], "note": ["by phone"]})
    getattr(own_log, {"t": "to_parquet", "X": "to_excel"}.get(name[-1], "to_csv"))(
        tmp_path / name, index=False
    )
    before = (tmp_path / name).read_bytes()
    assert costbench(*command) == 2
    assert "predict would overwrite" in capsys.readouterr().err
    assert (tmp_path / name).read_bytes() == before


def test_an_unknown_extension_is_refused(saved, tmp_path):
    assert costbench("predict", saved, EXAMPLES / "new-loans.csv", "--out", tmp_path / "a.json") == 2
    assert not list(tmp_path.iterdir())
