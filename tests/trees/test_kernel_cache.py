"""Tiny kernels, one for each fault, so that a few processes try them all."""

import json
import os
import random
import re
import struct
import subprocess
import sys

import numpy as np
import pytest
from numba.core.caching import NullCache
from support import write

from costbench.trees.c45.routing import deal_in_two
from costbench.trees.compiled import filling_kernel
from costbench.trees.memory import views

FACTOR = 1234.5678
KERNEL = "@kernel\ndef {name}(x): return {factor} * x\n"
REPORT = "print(json.dumps({{k.__name__: [k({x}), bool(k.stats.cache_hits)] for k in [{names}]}}))"
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"  # An index still fits.

DAMAGE = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: random.Random(0).randbytes(len(content)),
}


def run(folder, names, x=2.0, factor=FACTOR, first=""):
    """In a new process: each kernel's answer, and whether it came from the cache."""
    kernels = "".join(KERNEL.format(name=name, factor=factor) for name in names)
    module = "from costbench.trees.compiled import kernel\n" + kernels
    path = folder / "tiny.py"
    if not path.exists() or path.read_text() != module:
        write(path, module)
    script = "\n".join(
        ["import json", "from tiny import *", first, REPORT.format(x=x, names=",".join(names))]
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-B", "-c", script]
    return json.loads(subprocess.check_output(command, cwd=folder, env=environment, timeout=600))


def cache_file(folder, name, suffix):
    (path,) = folder.glob(f"cache/*/tiny.{name}_*.{suffix}")
    return path


def test_a_damaged_cache_is_mended_and_an_unreadable_one_is_passed_over(tmp_path):
    damaged = [f"{kind}_{suffix}" for kind in DAMAGE for suffix in ("nbi", "nbc")]
    blocked = ["blocked_nbi", "blocked_nbc"]
    names = ["sound", "altered", *damaged, *blocked]
    run(tmp_path, names)
    for name in damaged:
        kind, suffix = name.split("_")
        path = cache_file(tmp_path, name, suffix)
        path.write_bytes(DAMAGE[kind](path.read_bytes()))
    for name in blocked:  # A folder in a file's place stops even root from reading and writing it.
        path = cache_file(tmp_path, name, name[-3:])
        path.unlink()
        path.mkdir()
    path = cache_file(tmp_path, "altered", "nbc")  # It would load, and give another answer.
    path.write_bytes(path.read_bytes().replace(struct.pack("d", FACTOR), struct.pack("d", 7)))

    assert run(tmp_path, names) == {name: [2 * FACTOR, name == "sound"] for name in names}
    assert run(tmp_path, names) == {name: [2 * FACTOR, name not in blocked] for name in names}


@pytest.mark.parametrize("change", [{"x": 2.5}, {"factor": 10.25}])
def test_a_full_disk_raises_nothing_and_brings_back_no_old_code(tmp_path, change):
    before = {"x": 2, "factor": FACTOR}
    after = before | change
    run(tmp_path, ["scale"], **before)
    cache_file(tmp_path, "scale", "nbi").unlink()
    expected = {"scale": [after["x"] * after["factor"], False]}
    assert run(tmp_path, ["scale"], first=FULL_DISK, **after) == expected
    assert cache_file(tmp_path, "scale", "nbi").exists()
    assert run(tmp_path, ["scale"], **after) == expected


def test_a_kernel_that_was_just_compiled_calls_its_own_copy_of_a_helper():
    """The helper's original has no machine code."""

    def deal(arrays):
        line, codes, spare = views(arrays)
        deal_in_two(line, 2, codes, spare)

    compiled = filling_kernel(deal)
    compiled._cache = NullCache()
    line, goes_right, goes_left = np.arange(2), 2, 1
    compiled((line, np.array([(0 ^ 5) << 2 | goes_right, (1 ^ 7) << 2 | goes_left]), np.zeros(3, int)))
    assert line.tolist() == [7, 5]
    (code,) = compiled.inspect_llvm().values()
    (definition,) = re.findall(r"^define .*deal_in_two", code, re.MULTILINE)
    assert definition.startswith("define internal")
