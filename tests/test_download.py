"""Against a server and a package folder of the test's own."""

import hashlib
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import write

from costbench import InputError
from costbench.data.catalogue import Source
from costbench.data.download import fetch
from costbench.learning.splits import KFold
from costbench.workflow.steps import download, prepare

CONTENT = b"x,y\n" + b"1,a\n2,b\n" * 20
SOURCE = Source("tiny", target="y", file="tiny.csv", sha256=hashlib.sha256(CONTENT).hexdigest())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(404 if self.path == "/dead" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(
            {"/truncated": CONTENT[:9], "/altered": CONTENT.replace(b"1", b"7")}.get(self.path, CONTENT)
        )


@pytest.fixture
def server(tmp_path, monkeypatch):
    for name, value in {
        "COSTBENCH_CACHE": tmp_path / "cache",
        "COSTBENCH_MIRROR": "",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = 0, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_cache_is_used_and_mended(server):
    source = replace(SOURCE, url=f"{server.url}/good")
    assert fetch(source).read_bytes() == fetch(source).read_bytes() == CONTENT
    assert server.requests == 1
    fetch(source).write_bytes(CONTENT[:9])
    assert fetch(source).read_bytes() == CONTENT


def test_the_mirror_comes_before_the_network(server, tmp_path, monkeypatch):
    monkeypatch.setenv("COSTBENCH_MIRROR", str(write(tmp_path / "mirror/tiny.csv", CONTENT).parent))
    assert fetch(replace(SOURCE, url=f"{server.url}/good")).read_bytes() == CONTENT
    assert server.requests == 0


def test_a_member_of_a_wheel_even_when_the_cached_wheel_is_damaged(server, tmp_path):
    with zipfile.ZipFile(tmp_path / "tinydata-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tinydata/tiny.csv", CONTENT)
        wheel.writestr(
            "tinydata-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tinydata\nVersion: 1.0\n"
        )
        wheel.writestr("tinydata-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    write(tmp_path / "cache/wheels/tinydata==1.0.whl", "half a wheel")
    assert fetch(replace(SOURCE, package="tinydata==1.0", member="tinydata/tiny.csv")).read_bytes() == CONTENT


def test_dead_sources_fall_back_to_a_live_one(server, tmp_path, monkeypatch):
    monkeypatch.setenv("COSTBENCH_MIRROR", str(write(tmp_path / "mirror/tiny.csv", "altered").parent))
    source = replace(SOURCE, package="tinydata==1.0", member="tiny.csv", url=f"{server.url}/good")
    assert fetch(source).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("path", "cause"), [("dead", "404"), ("truncated", "wrong SHA-256"), ("altered", "wrong SHA-256")]
)
def test_a_failure_explains_itself_and_leaves_no_file(server, tmp_path, path, cause):
    with pytest.raises(InputError, match=f"(?s)'tiny'.*the cache.*{path}: .*{cause}.*COSTBENCH_MIRROR"):
        download.run(vars(replace(SOURCE, url=f"{server.url}/{path}")), tmp_path / "data/tiny.csv")
    assert not [file for file in tmp_path.rglob("*") if file.is_file()]


def test_an_altered_copy_is_restored_from_the_cache_but_never_downloaded_again(server, tmp_path):
    source = replace(SOURCE, url=f"{server.url}/good")

    def prepare_altered():
        raw = write(tmp_path / "data/tiny.csv", CONTENT.replace(b"1", b"7"))
        prepare.run(vars(source), [], KFold(2).as_plain(), 1, 0, [raw], tmp_path / "prepared.npz")
        return raw

    with pytest.raises(InputError, match="Run the study again"):
        prepare_altered()
    assert (server.requests, list((tmp_path / "data").iterdir())) == (0, [])
    fetch(source)
    assert prepare_altered().read_bytes() == CONTENT
    assert server.requests == 1
