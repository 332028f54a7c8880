"""Record the run's config, data checksums and package versions."""

import json
from pathlib import Path
from typing import Any

from costbench.common.files import write_text


def run(out: Path, **record: Any) -> None:
    for earlier in out.parent.glob("run.*.json"):
        earlier.unlink(missing_ok=True)
    write_text(out, json.dumps(record, indent=2) + "\n")
