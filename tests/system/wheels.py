"""Check that each package in requirements.lock has a wheel for each platform. It needs `uv` and an index.

`make test-platforms` runs it. Usage: python tests/system/wheels.py [PYTHON_VERSION ...]
Nothing is installed, so this shows that no compiler is needed, and not that costbench works there.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

LOCK = Path(__file__).parents[2] / "requirements.lock"
PLATFORMS = {
    "Linux x86-64": "x86_64-manylinux_2_28",
    "Linux arm64": "aarch64-manylinux_2_28",
    "macOS arm64": "aarch64-apple-darwin",
    "macOS x86-64": "x86_64-apple-darwin",
    "Windows x86-64": "x86_64-pc-windows-msvc",
}
OLDEST_MACOS = "14.0"
# Pure Python, and so installed from source without a compiler.
SOURCE_ONLY = {"connection-pool"}
# The gaps that docs/install.md admits to. Any other fails the check.
KNOWN_GAPS = {"macOS x86-64": {"llvmlite", "numba"}}


def first_without_wheel(pins: list[str], platform: str, python: str) -> str | None:
    """uv stops at the first package that it cannot get. Any other failure of it ends the check."""
    command = ["uv", "pip", "compile", "-", "--quiet", "--no-deps", "--only-binary", ":all:"]
    command += ["--python-platform", platform, "--python-version", python]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    uv = subprocess.run(command, input="\n".join(pins), env=environment, capture_output=True, text=True)
    if uv.returncode == 0:
        return None
    found = re.search(r"Because ([\w.-]+)\S*==.{0,80}? has no (usable )?wheels", " ".join(uv.stderr.split()))
    if not found:
        sys.exit(uv.stderr)
    return found[1]


def without_wheels(platform: str, python: str) -> list[str]:
    """The names of the locked packages that would have to be built."""
    pins = [line for line in LOCK.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    lacking = []
    while name := first_without_wheel(pins, platform, python):
        lacking.append(name)
        pins = [pin for pin in pins if not pin.startswith(f"{name}==")]
    return sorted(lacking)


def main(pythons: list[str]) -> int:
    status = 0
    for python in pythons:
        for name, platform in PLATFORMS.items():
            lacking = without_wheels(platform, python)
            print(f"{name}, Python {python}, without a wheel: {', '.join(lacking) or 'none'}", flush=True)
            if set(lacking) - SOURCE_ONLY - KNOWN_GAPS.get(name, set()):
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["3.11", "3.12", "3.13"]))
