"""`compare` asks all of its questions at once, before training, and none without cause."""

import numpy as np
import pandas as pd
import pytest
from analyst.tables import IS_BAD, LOTS, NOISE, OFFERS, TABLE, blank_where
from support import CATALOGUE, ROOT, catalogue_set, costbench, set_up_for

from costbench import CostMatrix, InputError
from costbench.data.download import fetch
from costbench.data.load import load_source

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = ROOT / "tests/cases/promises"


def test_the_command_stops_before_training(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("costbench.analyst.api.run", lambda *_: 1 / 0)
    options = ["--target", "outcome", "--costs", CASES / "even.csv", "--out", tmp_path / "out"]
    assert costbench("compare", CASES / "leak.csv", *options) == 2
    message = capsys.readouterr().err
    assert all(word in message for word in ("'reminders'", "--drop", "--trust"))
    assert not (tmp_path / "out").exists()


def test_one_run_asks_all_the_questions():
    table = blank_where(TABLE["b"] > 1, lost=IS_BAD * NOISE, sent=np.where(LOTS < 0.5, "offer", "nothing"))
    with pytest.raises(InputError, match=r"(?s)3 things.*'outcome'.*'sent'.*'lost'"):
        set_up_for(table, OFFERS)


@pytest.mark.parametrize("name", [name for name, source in CATALOGUE.items() if not source.bundled])
def test_the_catalogue_gets_one_question_and_no_false_finding(name):
    """In annealing, two columns are indeed filled in for one class alone. In nursery, one fixes a class."""
    classes, source, file = catalogue_set(name).classes, CATALOGUE[name], ROOT / f"config/costs/{name}.csv"
    costs = CostMatrix.read(file) if file.exists() else CostMatrix(1 - np.eye(len(classes)), classes)
    labelled = load_source(source, fetch(source))
    table = pd.DataFrame({name: cells.to_list() for name, cells in labelled.sheet.cells.items()})
    options = {
        "target": labelled.target,
        "drop": labelled.unused,
        "nominal": [own for own in source.nominal if own in table],
    }
    questions = {"annealing": r"(?s)2 things.*'chrom'.*'ferro'", "nursery": "'Health' may give the answer"}
    if name in questions:
        with pytest.raises(InputError, match=questions[name]):
            set_up_for(table, costs, **options)
    else:
        roles = set_up_for(table, costs, **options).inputs.roles
        assert (roles.group, roles.time) == ("name" if name == "zoo" else None, None)  # It has two frogs.
        assert set(roles.left_out) <= set(labelled.unused)
