"""Put a checked copy of a data file under data/."""

import shutil
from pathlib import Path
from typing import Any

from costbench.common.files import atomic
from costbench.data.catalogue import Source
from costbench.data.download import fetch


def run(source: dict[str, Any], out: Path) -> None:
    cached = fetch(Source(**source))
    with atomic(out) as draft:
        shutil.copyfile(cached, draft)
