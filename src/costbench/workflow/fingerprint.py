"""Hashes of settings and of source code. Snakemake cannot see an edit to an imported module; these do."""

import hashlib
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) import (\([^)]*\)|.*)|import (.*))", re.MULTILINE)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


@cache
def code_fingerprint(module: str) -> str:
    """Of one of our modules, such as `figures.votes`, and all of ours that it imports."""
    return file_fingerprint(_ROOT / "costbench" / f"{module.replace('.', '/')}.py", _ROOT, "costbench")


def template_fingerprint(name: str) -> str:
    return _scan(_ROOT / "costbench" / name)[0]


def file_fingerprint(file: Path, root: Path, package: str = "") -> str:
    return fingerprint(sorted(_scan(source)[0] for source in sources_of(file, root, package)))


def sources_of(file: Path, root: Path, package: str = "") -> set[Path]:
    """The file and those under `root` that it imports, directly or not, at the top or in a function."""
    found, waiting = {file}, [file]
    while waiting:
        for module in _scan(waiting.pop())[1]:
            if module.startswith(package) and (source := _locate(root, module)) and source not in found:
                found.add(source)
                waiting.append(source)
    return found


@cache
def _locate(root: Path, module: str) -> Path | None:
    source = root / f"{module.replace('.', '/')}.py"
    return source if source.is_file() else None


@cache
def _scan(file: Path) -> tuple[str, list[str]]:
    content = file.read_bytes()
    return hashlib.sha256(content).hexdigest(), list(_imported(content.decode(errors="replace")))


def _imported(text: str) -> Iterator[str]:
    for module, names, plain in _IMPORT.findall(text):
        yield from re.findall(r"\w[\w.]*", plain or module)
        yield from (f"{module}.{name}".lstrip(".") for name in re.findall(r"\w+", names))
