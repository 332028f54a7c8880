"""scikit-learn's real client, against made-up replies from a loopback server."""

import gzip
import hashlib
import json
import urllib.request
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import urlparse

import numpy as np
import pytest
import yaml
from servers import Reply, cut_off, serving
from support import write

from costbench import InputError
from costbench.data.catalogue import Source
from costbench.data.download import fetch
from costbench.data.load import load_source
from costbench.data.openml import main

pytestmark = pytest.mark.filterwarnings("ignore:A network error", "ignore:Invalid cache")

ARFF = (
    "% Made up, with Windows line ends.\r\n@relation loans\r\n"
    "@attribute id numeric\r\n@attribute 'größe: m' numeric\r\n@attribute grade {3,1,2}\r\n"
    "@attribute no {a,b}\r\n@attribute 007 {good,bad}\r\n@data\r\n"
    "1,0.50,1,a,good\r\n2,?,2,b,bad\r\n3,1.25,?,a,good\r\n4,2,3,b,bad\r\n5,3,3,b,?\r\n"
).encode()
KINDS = {"id": "numeric", "größe: m": "numeric", "grade": "nominal", "no": "nominal", "007": "nominal"}
SOURCE = Source("loans", openml=7, file="openml-7.arff", sha256=hashlib.sha256(ARFF).hexdigest())
DESCRIPTION = "/api/v1/json/data/7"
FILE = "/data/v1/download/70/loans.arff"


def as_json(**content):
    return Reply(json.dumps(content).encode())


def description(**changes):
    usual = {
        "id": "7",
        "name": "loans",
        "version": "1",
        "description": "Made up.",
        "format": "ARFF",
        "status": "active",
        "url": f"https://openml.invalid{FILE}",
        "md5_checksum": hashlib.md5(ARFF).hexdigest(),
        "default_target_attribute": "007",
        "row_id_attribute": "id",
        "ignore_attribute": "no",
    }
    return as_json(data_set_description=usual | changes)


def feature(index, name):
    return {
        "index": str(index),
        "name": name,
        "data_type": KINDS[name],
        "is_target": json.dumps(name == "007"),
        "is_ignore": json.dumps(name == "no"),
        "is_row_identifier": json.dumps(name == "id"),
        "number_of_missing_values": "0" if name in ("id", "no") else "1",
    }


@pytest.fixture
def openml(tmp_path, monkeypatch):
    with serving(tmp_path, monkeypatch) as server:

        class ToLoopback(urllib.request.BaseHandler):
            def https_request(self, request):
                request.full_url = server.url + urlparse(request.full_url).path
                return request

        opener = urllib.request.OpenerDirector()  # With no handler for HTTPS or proxies, nothing can leave.
        opener.add_handler(ToLoopback())
        opener.add_handler(urllib.request.HTTPHandler())
        opener.add_handler(urllib.request.HTTPErrorProcessor())
        opener.add_handler(urllib.request.HTTPDefaultErrorHandler())
        urllib.request.install_opener(opener)
        monkeypatch.setattr("sklearn.datasets._openml.time", SimpleNamespace(sleep=lambda _: None))
        features = [feature(index, name) for index, name in enumerate(KINDS)]
        qualities = [{"name": "NumberOfInstances", "value": "5.0"}]
        server.replies = {
            DESCRIPTION: [description()],
            "/api/v1/json/data/features/7": [as_json(data_features={"feature": features})],
            "/api/v1/json/data/qualities/7": [as_json(data_qualities={"quality": qualities})],
            FILE: [Reply(ARFF)],
        }
        yield server


def printed_entry(capsys):
    main(["7"])
    return yaml.safe_load(capsys.readouterr().out)["custom_datasets"]["openml-7"]


def test_the_served_bytes_are_cached(openml):
    assert fetch(SOURCE).read_bytes() == ARFF
    openml.requests.clear()
    assert fetch(SOURCE).read_bytes() == ARFF
    assert not openml.requests


def test_the_mirror_comes_first(openml, tmp_path, monkeypatch):
    monkeypatch.setenv("COSTBENCH_MIRROR", str(write(tmp_path / "mirror/openml-7.arff", ARFF).parent))
    assert fetch(SOURCE).read_bytes() == ARFF
    assert not openml.requests


def test_a_set_that_has_changed_is_refused(openml):
    with pytest.raises(InputError, match=f"OpenML's data set 7: wrong SHA-256 .{SOURCE.sha256}"):
        fetch(replace(SOURCE, sha256="0" * 64))


def test_the_printed_entry_loads_the_set_from_the_cache(openml, capsys):
    entry = printed_entry(capsys)
    assert entry == {"openml": 7, "sha256": SOURCE.sha256, "target": "007", "drop": ["id", "no"], "rows": 5}
    openml.requests.clear()
    source = replace(SOURCE, **entry)
    data = load_source(source, fetch(source)).dataset
    assert not openml.requests
    assert [column.name for column in data.columns] == ["größe: m", "grade"]
    assert data.counts() == {"rows": 4, "attributes": 2, "nominal": 1, "classes": 2, "missing_cells": 2}
    np.testing.assert_array_equal(data.X[:, 0], [0.5, np.nan, 1.25, 2])


@pytest.mark.parametrize(
    ("changes", "target", "drop"),
    [
        ({"ignore_attribute": ["no", "grade", "id"]}, "007", ["id", "no", "grade"]),
        ({"ignore_attribute": '"no","007"', "row_id_attribute": None}, "007", ["no"]),
        ({"default_target_attribute": None}, None, ["id", "no"]),
        ({"default_target_attribute": "007,grade"}, None, ["id", "no"]),
    ],
)
def test_the_ways_in_which_openml_names_columns(openml, capsys, changes, target, drop):
    openml.replies[DESCRIPTION] = [description(**changes)]
    entry = printed_entry(capsys)
    assert (entry["target"], entry["drop"]) == (target, drop)


def test_a_busy_server_is_outlasted(openml):
    # As many as scikit-learn tries by itself.
    openml.replies[DESCRIPTION][:0] = [Reply(status=429, headers={"Retry-After": "9"})] * 4
    openml.replies[FILE][:0] = [cut_off(ARFF)] * 2
    assert fetch(SOURCE).read_bytes() == ARFF
    assert openml.waits[0] == 9


@pytest.mark.parametrize(
    ("path", "reply", "cause"),
    [
        (DESCRIPTION, Reply(status=412), "no public, processed data set with this id"),
        (DESCRIPTION, description(format="Sparse_ARFF"), "sparse set"),
        (DESCRIPTION, Reply(status=503), "503"),
        (DESCRIPTION, cut_off(description().body), "cut off"),
        (FILE, cut_off(ARFF), "cut off"),
        (FILE, Reply(gzip.compress(ARFF)[:40], headers={"Content-Encoding": "gzip"}), "cut off"),
    ],
)
def test_a_failure_names_its_cause(openml, path, reply, cause):
    openml.replies[path] = [reply]
    with pytest.raises(InputError, match=f"OpenML's data set 7: .*{cause}"):
        fetch(SOURCE)
    with pytest.raises(SystemExit, match=f"OpenML's data set 7: .*{cause}"):
        main(["7"])


def test_a_damaged_file_is_never_pinned(openml, tmp_path):
    openml.replies[FILE].append(Reply(ARFF[:-12]))
    with pytest.raises(SystemExit, match="MD5"):
        main(["7"])
    assert not list(tmp_path.rglob("*.arff"))
