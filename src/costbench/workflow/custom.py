"""The config's own data sets, cost models and methods."""

import re
from pathlib import Path, PurePosixPath
from typing import Any, cast
from urllib.parse import urlparse

from costbench.costs.matrix import CostMatrix
from costbench.data.catalogue import Source
from costbench.data.text import check_file
from costbench.errors import InputError
from costbench.experiment.methods import Kind
from costbench.experiment.plugins import Plugin
from costbench.workflow.checks import at, choice, flag, mapping, span, texts, whole

_DATASET_KEYS = ("path", "url", "sha256", "target", "drop", "nominal", "header", "group", "decimal", "rows")


def read_dataset(name: str, value: Any) -> Source:
    spec = mapping(value, _DATASET_KEYS, required=["target"])
    path, url, checksum = (str(spec.get(key) or "") for key in ("path", "url", "sha256"))
    if bool(path) == bool(url):
        raise InputError("give either a path or a url.")
    if (url or checksum) and not re.fullmatch(r"[0-9a-fA-F]{64}", checksum):
        raise InputError("sha256 must be the file's checksum, in 64 hexadecimal digits. A url needs one.")
    if url and urlparse(url).scheme not in ("http", "https", "ftp"):
        raise InputError(f"the url {url!r} must start with https://, http:// or ftp://.")
    if path:
        check_file(Path(path))
    return Source(
        name,
        target=str(spec["target"]),
        file=re.sub(r"[^\w.-]", "_", PurePosixPath(urlparse(url).path).name.strip(".")) or f"{name}.csv",
        sha256=checksum.lower(),
        url=url,
        path=path,
        drop=texts(spec.get("drop", [])),
        nominal=texts(spec.get("nominal", [])),
        header=texts(spec.get("header", [])),
        group=None if spec.get("group") is None else str(spec["group"]),
        decimal=_decimal(spec),
        rows=whole(spec.get("rows", 0), 0, 10**8),
    )


def read_cost_model(value: Any, datasets: list[str]) -> dict[str, Any]:
    """Either `{"random": ranges}` or `{"fixed": matrix and classes, "datasets": where it applies}`."""
    if "file" not in mapping(value):
        spec = mapping(value, ("file", "off_diagonal", "diagonal", "prior_ratio"), required=["off_diagonal"])
        ranges = {key: span(spec.get(key, [0, 0])) for key in ("off_diagonal", "diagonal")}
        return {"random": ranges | {"prior_ratio": flag(spec.get("prior_ratio", False))}}
    spec = mapping(value, ("file", "rows", "classes", "decimal", "datasets"))
    costs = CostMatrix.read(
        str(spec["file"]),
        rows=spec.get("rows"),
        classes=texts(spec.get("classes", [])),
        decimal=_decimal(spec),
    )
    return {
        "fixed": {"values": costs.values.tolist(), "classes": costs.classes},
        "datasets": [choice(name, "data set", datasets) for name in texts(spec.get("datasets", datasets))],
    }


def read_plugin(value: Any, is_method: bool) -> Plugin:
    keys = ("estimator", "params", "input", *(("kind", "label") if is_method else ()))
    spec = mapping({"estimator": value} if isinstance(value, str) else value, keys, required=["estimator"])
    with at("params"):
        params = mapping(spec.get("params"))
    return Plugin(
        str(spec["estimator"]),
        params,
        cast(Kind, choice(spec.get("kind", "probabilities"), "kind", ["probabilities", "costs"])),
        choice(spec.get("input", "numeric"), "input", ["numeric", "frame"]),
        " ".join(str(spec.get("label", "")).split())[:40],
    )


def _decimal(spec: dict[str, Any]) -> str | None:
    return choice(spec["decimal"], "decimal mark", ".,") if "decimal" in spec else None
