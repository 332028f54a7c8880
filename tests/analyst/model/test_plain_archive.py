"""Our reader and writer of skops archives, against skops itself."""

import io
import json
import zipfile
from collections import OrderedDict

import numpy as np
import pytest
import skops.io
from support import ROOT

from costbench.analyst.model import plain_archive
from costbench.common.parts import CannotSaveError

SHARED = np.arange(6, dtype=np.uint8).reshape(2, 3)
VALUES = {
    "numbers": [0, -(10**30), 0.1, np.inf, np.nan, True, None, np.float32(0.1), np.int64(3), np.bool_(True)],
    "texts": ("", "1", "null", 'é"\n', np.str_("a")),
    "arrays": [SHARED, SHARED, SHARED.T, SHARED[:, ::2], np.zeros((0, 2)), np.array(1.5), np.ones(2, ">f4")],
    "__class__": {"": [], "1": (), "é": {}},
}


def described(value):
    """In a form that is equal only if the types are too."""
    if isinstance(value, dict):
        return [(key, described(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return type(value), [described(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    return type(value), repr(value)


def load(content, max_bytes=10**8):
    return plain_archive.load(io.BytesIO(content), max_bytes)


def rewritten(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name, entry in entries.items():
            archive.writestr(name, change(name, entry))
    return copy.getvalue()


def test_skops_opens_what_we_write_and_we_open_what_it_writes(tmp_path):
    plain_archive.dump(VALUES, tmp_path / "ours.skops")
    ours = (tmp_path / "ours.skops").read_bytes()
    for opened in (skops.io.loads(ours), load(ours), load(skops.io.dumps(VALUES))):
        assert described(opened) == described(VALUES)
    first, second, *_ = load(ours)["arrays"]
    assert first is second


def test_stored_models_are_read_as_skops_reads_them():
    paths = list(ROOT.glob("tests/stored/*/*.skops"))
    assert len(paths) > 20
    for path in paths:
        assert described(load(path.read_bytes())) == described(skops.io.load(path)), path


@pytest.mark.parametrize("value", [{1}, b"a", {1: 2}, np.ma.array([1])], ids=repr)
def test_only_plain_values_are_written(tmp_path, value):
    with pytest.raises(CannotSaveError):
        plain_archive.dump({"value": value}, tmp_path / "model.skops")


@pytest.mark.parametrize("value", [{1}, b"a", OrderedDict(), np.array([None]), np.sqrt, str], ids=repr)
def test_only_plain_values_are_read(value):
    with pytest.raises(TypeError, match="a model holds no"):
        load(skops.io.dumps({"value": value}))


def test_an_array_that_is_a_pickle_is_refused():
    pickled = io.BytesIO()
    np.save(pickled, np.array([None]), allow_pickle=True)
    content = rewritten(
        skops.io.dumps(np.zeros(1)), lambda name, entry: pickled.getvalue() if ".npy" in name else entry
    )
    with pytest.raises(ValueError, match="allow_pickle"):
        load(content)


def test_the_name_of_a_class_cannot_steer_a_terminal():
    node = {"__class__": "\x1b[2J" * 1000}
    content = rewritten(skops.io.dumps([]), lambda _, entry: json.dumps(json.loads(entry) | node))
    with pytest.raises(TypeError) as refusal:
        load(content)
    assert str(refusal.value).isprintable() and len(str(refusal.value)) < 100


def test_the_limit_is_on_the_unpacked_size():
    content = skops.io.dumps(np.zeros(10_000), compression=zipfile.ZIP_DEFLATED)
    assert len(content) < 1_000 and len(load(content, max_bytes=81_000)) == 10_000
    with pytest.raises(ValueError, match="limit of 80,000 bytes"):
        load(content, max_bytes=80_000)
