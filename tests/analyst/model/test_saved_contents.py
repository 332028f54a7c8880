"""A model file may be passed around: what it holds, and what it says when it is damaged."""

import zipfile

import numpy as np
import pandas as pd
import pytest
import skops.io
from support import CREDIT, EVEN, EXAMPLES, ROOT, costbench, gaussian_cases

from costbench import InputError, compare, load_model
from costbench.analyst.model import plain_archive
from costbench.common.parts import parts_within
from costbench.learners.pool.features import scaled
from costbench.learners.pool.kernels import KernelRidge, _similarities, _solve_on_centres

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def text_of(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode(errors="replace")


def kernels_in(part):
    own = [part] if isinstance(part, KernelRidge) else []
    return own + [found for inner in parts_within(part) for found in kernels_in(inner)]


def test_the_recommended_model_holds_no_training_row():
    table = gaussian_cases(300, 0)
    table["outcome"] = np.where((table[["a", "b", "c"]] ** 2).sum(axis=1) > 2.4, "bad", "good")
    result = compare(table, "outcome", EVEN, methods=["recommended"], folds=2, bags=5)
    setup = result._comparison.setup
    rows = scaled(setup.final_training(setup.method("recommended"))).rows
    kernels = kernels_in(result.model.decider)
    assert result.beats_baseline and kernels
    for kernel in kernels:
        assert len(kernel.rows) == 100
        stretch = 1 if kernel.is_gaussian else kernel.rows.std(axis=0) / rows.std(axis=0)
        assert np.abs(kernel.rows[:, None] / stretch - rows).max(axis=2).min() > 1e-3


def test_the_errors_on_centres_are_those_of_leaving_each_row_out():
    rng = np.random.default_rng(0)
    X, targets, ridges = rng.normal(size=(30, 2)), rng.normal(size=(30, 2)), rng.uniform(0.1, 1, 30)

    def similarities(rows, others):
        return _similarities(rows, others, 0.5, is_gaussian=False)

    by_hand = []
    for row in range(30):
        centres, pulls, _ = _solve_on_centres(
            X, targets, np.where(np.arange(30) == row, np.inf, ridges), similarities
        )
        by_hand.append(targets[row] - (similarities(X[[row]], centres) @ pulls)[0])
    assert _solve_on_centres(X, targets, ridges, similarities).errors() == pytest.approx(
        np.array(by_hand), abs=1e-6
    )


def test_no_address_and_no_rare_level_is_saved(tmp_path):
    table = pd.read_csv(EXAMPLES / "loans.csv")
    table["contact"] = [f"user{row // 3}@example.org" for row in range(600)]
    table["employer"] = [
        f"Only {row // 2}" if row < 40 else ("Large", "Larger")[row % 2] for row in range(600)
    ]
    table.loc[:1, "housing"] = "lighthouse"
    compare(table, "outcome", CREDIT, methods=["c45"], save="c45", folds=2, out=tmp_path)
    text = text_of(tmp_path / "model.skops")
    assert "Larger" in text
    assert [word for word in ("example.org", "L1001", "Only", "lighthouse") if word in text] == []

    model = load_model(tmp_path / "model.skops")
    assert model.columns[-1].levels == ("Large", "Larger", "(rare)")
    rare, new = (
        model.read_rows(table[2:3].assign(employer=name)).predictors(range(1)) for name in ("Only 1", "New")
    )
    assert rare[0, -1] == new[0, -1] == 2


@pytest.fixture
def saved(tmp_path):
    options = {"methods": ["logistic"], "folds": 2, "limit": "bad=100", "out": tmp_path}
    compare(EXAMPLES / "loans.csv", "outcome", CREDIT, **options)
    return tmp_path / "model.skops"


def places_in(value):
    """Each container and key, throughout."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


@pytest.mark.parametrize("released", [False, True])
def test_any_damage_gives_a_message_and_never_a_traceback(saved, released, monkeypatch, capsys):
    """A released file has no checksum, so a change that leaves a working model may pass."""
    path = ROOT / "tests/stored/format-4/limited.skops" if released else saved
    stored = skops.io.load(path)
    monkeypatch.setattr(plain_archive, "load", lambda *_, **__: dict(stored))
    for container, key in list(places_in(stored)):
        sound = container[key]
        for damaged in (sound[:-1] if isinstance(sound, np.ndarray | list) and len(sound) else "?", -7):
            container[key] = damaged
            status = costbench("predict", path, EXAMPLES / "new-loans.csv")
            assert status == 2 or (released and status == 0), key
        container[key] = sound
    capsys.readouterr()
    assert costbench("predict", path, EXAMPLES / "new-loans.csv") == 0


def test_a_sound_file_is_not_called_damaged(saved, monkeypatch):
    stored = skops.io.load(saved)
    stored["decider"]["model"]["part"] = "of_a_later_release"
    skops.io.dump(stored, saved.with_name("later.skops"))
    with pytest.raises(InputError, match="Upgrade costbench"):
        load_model(saved.with_name("later.skops"))

    for fault in (MemoryError, OSError, RuntimeError):

        def fail(*_, fault=fault):
            raise fault("of this machine")

        monkeypatch.setattr("costbench.learners.calibration.Calibrated.probabilities", fail)
        with pytest.raises(fault, match=r"^of this machine"):
            load_model(saved)
