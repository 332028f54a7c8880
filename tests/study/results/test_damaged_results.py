"""Whatever reads a results folder names a file that is missing, damaged or not the study's."""

import json
import shutil

import pytest
from support import PUBLISHED, costbench

from costbench import InputError, load_study

REAL = PUBLISHED / "real"
BOARD = PUBLISHED / "leaderboard"


def replaced_by(content):
    return lambda path: path.write_bytes(content)


def edited(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": replaced_by(b""),
    "binary": replaced_by(bytes(range(256))),
    "compare's": replaced_by(b"method,cost,ci_low,ci_high\nconstant,0.7,0.6,0.8\n"),
    "a list": replaced_by(b"[1, 2]\n"),
    "cut off": edited(lambda content: content[:-3]),
    "a short row": edited(lambda content: content + b"bank-marketing\n"),
}
header_alone = edited(lambda content: content.splitlines(keepends=True)[0])


def damaged(source, folder, name, damage):
    for path in [*source.glob("*.csv"), source / "run.json"]:
        shutil.copy(path, folder)
    damage(folder / name)
    return folder


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize("name", ["datasets.csv", "run.json"])
def test_redraw_and_load_study_name_the_file(tmp_path, capsys, name, damage):
    folder = damaged(REAL, tmp_path, name, damage)
    assert costbench("redraw", folder, "--out", tmp_path / "out") == 2
    assert name in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    with pytest.raises(InputError, match=name):
        load_study(folder)


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_diff_names_the_table(tmp_path, capsys, damage):
    assert costbench("diff", REAL, damaged(REAL, tmp_path, "summary.csv", damage)) == 2
    assert "summary.csv" in capsys.readouterr().err


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize("name", ["methods.csv", "standings.csv", "run.json"])
def test_leaderboard_names_the_file(tmp_path, capsys, name, damage):
    assert costbench("leaderboard", damaged(BOARD, tmp_path, name, damage), "--out", tmp_path / "out") == 2
    assert name in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        pytest.param("savings.csv", DAMAGE["missing"], id="missing, though its release wrote it"),
        pytest.param("summary.csv", header_alone, id="no rows"),
        pytest.param("savings.csv", header_alone, id="without the rows that its question needs"),
        pytest.param("summary.csv", edited(lambda content: content.replace(b",0.", b",O.")), id="no number"),
        pytest.param("pairs.csv", lambda path: shutil.copy(PUBLISHED / path.name, path), id="other sets"),
        pytest.param("ranks.csv", lambda path: shutil.copy(PUBLISHED / path.name, path), id="other methods"),
    ],
)
def test_redraw_names_a_table_that_does_not_fit(tmp_path, capsys, name, damage):
    assert costbench("redraw", damaged(REAL, tmp_path, name, damage), "--out", tmp_path / "out") == 2
    assert name in capsys.readouterr().err


def test_load_study_names_a_damaged_index(tmp_path):
    (tmp_path / "work").mkdir()
    study = load_study(damaged(REAL, tmp_path, "work/index.json", replaced_by(b'{"bank-')))
    with pytest.raises(InputError, match=r"index\.json"):
        study.probabilities("bank-marketing", "bagcost")


def test_load_study_takes_a_missing_table_as_empty_only_if_no_question_needs_it(tmp_path):
    study = load_study(damaged(REAL, tmp_path, "savings.csv", DAMAGE["missing"]))
    assert not (tmp_path / "bag_counts.csv").exists()
    assert study.table("bag_counts").empty
    assert list(study.table("bag_counts")) == ["dataset", "method", "bags", "relative_cost"]
    with pytest.raises(InputError, match=r"savings\.csv: no such file"):
        study.table("savings")


def test_a_study_without_the_synthetic_domains_does_not_need_their_tables(tmp_path):
    folder = damaged(PUBLISHED, tmp_path, "synthetic.csv", DAMAGE["missing"])
    with pytest.raises(InputError, match=r"synthetic\.csv: no such file"):
        load_study(folder).table("synthetic")
    record = json.loads((folder / "run.json").read_text())
    record["config"]["synthetic"] = False
    (folder / "run.json").write_text(json.dumps(record))
    assert load_study(folder).table("synthetic").empty
