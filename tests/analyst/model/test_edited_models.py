"""An edited model opens or is refused in words, and a sound one is never called damaged."""

import json
import os
import subprocess
import sys
import zipfile
from collections import defaultdict
from io import StringIO

import numpy as np
import pandas as pd
import pytest
import skops.io
from support import EXAMPLES, ROOT

from costbench import InputError, load_model
from costbench.analyst.model import plain_archive
from costbench.analyst.model.file import _checksum

STORED = ROOT / "tests/stored"


def with_cell(value):
    def edit(array, rng):
        edited = array.copy()
        edited.put(rng.integers(array.size, size=min(array.size, 1)), np.array(value).astype(array.dtype))
        return edited

    return edit


ARRAY_EDITS = {
    "shorter": lambda array, _: array[:-1],
    "first only": lambda array, _: array[:1],
    "empty": lambda array, _: array[:0],
    "twice": lambda array, _: np.concatenate([array, array]),
    "narrower": lambda array, _: array[..., :-1],
    "wider": lambda array, _: np.concatenate([array, array], axis=-1),
    "flat": lambda array, _: array.ravel(),
    "last axis": lambda array, _: array[..., None],
    "first axis": lambda array, _: array[None],
    "no axis": lambda array, _: np.zeros((), array.dtype),
    "transposed": lambda array, _: array.T,
    "shuffled": lambda array, rng: rng.permutation(array),
    "zeros": lambda array, _: np.zeros_like(array),
    "list": lambda array, _: array.tolist(),
    "number": lambda *_: 3,
    "none": lambda *_: None,
    **{kind: lambda array, _, kind=kind: array.astype(kind) for kind in ("f8", "f2", "g", "i8", "i1", "u8")},
    **{f"a cell {value}": with_cell(value) for value in (-1, 0, 10**6, 2**31 - 1, np.nan, np.inf)},
}
NUMBER_EDITS = {
    str(value): lambda *_, value=value: value
    for value in (-1, 0, 0.5, 10**6, 10**13, np.nan, np.inf, None, np.zeros(2))
}


def places_in(value, keys=()):
    """Each array and number: the names that lead to it, its container, and its key there."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        names = (*keys, key) if isinstance(key, str) else keys
        if isinstance(inner, dict | list):
            yield from places_in(inner, names)
        elif isinstance(inner, np.ndarray | int | float):
            yield names, value, key


def rows_for(path):
    own = path.with_suffix(".rows.csv")
    return own if own.exists() else EXAMPLES / "new-loans.csv"


def with_new_checksum(stored):
    content = {key: value for key, value in stored.items() if key != "checksum"}
    return content | {"checksum": _checksum(content)} if "checksum" in stored else content


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "path", sorted(STORED.glob("format-*/*.skops")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_an_edited_model_decides_or_is_refused(path, monkeypatch, n_rounds=3):
    stored, rng = skops.io.load(path), np.random.default_rng(0)
    rows = pd.read_csv(rows_for(path))
    monkeypatch.setattr(plain_archive, "load", lambda *_, **__: with_new_checksum(stored))
    by_name = defaultdict(list)  # So that the arrays of a hundred trees do not crowd out the rest.
    for names, *place in places_in(stored):
        by_name[names].append(place)
    faults, n_refused = [], 0
    for names, places in list(by_name.items()) * n_rounds:
        container, key = places[rng.integers(len(places))]
        sound = container[key]
        edits = ARRAY_EDITS if isinstance(sound, np.ndarray) else NUMBER_EDITS
        edit = rng.choice(list(edits))
        container[key] = edits[edit](sound, rng)
        try:
            model = load_model(path)
            scores, _ = model.score(rows)
            # An overlap leaves blank what its log could not show.
            assert model.overlap or scores.filter(like="probability").notna().all(axis=None)
        except InputError:
            n_refused += 1
        except Exception as error:
            faults.append(f"{names} {key}, {edit}: {error!r:.150}")
        container[key] = sound
    assert not faults, "\n".join(faults)
    assert n_refused
    assert len(load_model(path).score(rows)[0]) == len(rows)


@pytest.mark.parametrize(
    ("name", "key", "edit"),
    [
        ("format-1/constant", "frequencies", np.negative),
        ("format-2/constant", "averaged", lambda costs: costs.astype(np.int8)),
        ("format-4/rules", "action", lambda _: 10**6),
        ("format-4/rules", "n_actions", lambda _: 10**13),
        ("format-4/recommended", "pulls", np.transpose),
    ],
)
def test_an_edit_that_only_some_rows_would_meet_is_refused_on_opening(name, key, edit, monkeypatch):
    stored = skops.io.load(STORED / f"{name}.skops")
    container = next(container for _, container, own in places_in(stored) if own == key)
    container[key] = edit(container[key])
    monkeypatch.setattr(plain_archive, "load", lambda *_, **__: stored)
    with pytest.raises(InputError, match="damaged"):
        load_model(STORED / f"{name}.skops")


def test_a_model_from_a_machine_with_the_other_order_of_bytes_decides_alike(tmp_path):
    path = STORED / "format-5/recommended.skops"
    stored = skops.io.load(path)
    for _, container, key in places_in(stored):
        if isinstance(array := container[key], np.ndarray):
            container[key] = array.astype(array.dtype.newbyteorder())
    skops.io.dump(stored, tmp_path / "swapped.skops")
    swapped, _ = load_model(tmp_path / "swapped.skops").score(rows_for(path))
    pd.testing.assert_frame_equal(swapped, load_model(path).score(rows_for(path))[0])


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"protocol": 99}, "skops wrote.*Upgrade costbench"),
        (
            {"_skops_version": "99.0.dev0", "__loader__": "LaterNode"},
            "skops wrote.*Upgrade costbench",
        ),
        ({"__loader__": "LaterNode"}, "damaged"),
    ],
)
def test_a_later_skops_is_named_as_the_cause(tmp_path, changes, said):
    with (
        zipfile.ZipFile(STORED / "format-5/baseline.skops") as sound,
        zipfile.ZipFile(tmp_path / "later.skops", "w") as later,
    ):
        contents = {name: sound.read(name) for name in sound.namelist()}
        contents["schema.json"] = json.dumps(json.loads(contents["schema.json"]) | changes)
        for name, content in contents.items():
            later.writestr(name, content)
    with pytest.raises(InputError, match=said):
        load_model(tmp_path / "later.skops")


def test_a_model_decides_alike_when_numba_is_turned_off():
    path = STORED / "format-1/recommended.skops"  # It has C4.5 trees, and others.
    command = [sys.executable, "-m", "costbench", "predict", path, rows_for(path)]
    printed = subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, text=True)
    expected = pd.read_csv(path.with_suffix(".csv"))
    found = pd.read_csv(StringIO(printed))[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-4)
