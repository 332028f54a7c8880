"""costbench init: write a study that Snakemake can run."""

import shlex
from pathlib import Path

from costbench.errors import InputError, listing
from costbench.files import check_outputs

_PATTERNS = (
    "Snakefile",
    "workflow/*/*.smk",
    "workflow/*/*.rst",
    "config/*.yaml",
    "config/*.tsv",
    "config/costs/*.csv",
    "profiles/*/*.yaml",
)


def template_folder() -> Path:
    """A wheel carries a copy; an editable install uses its checkout."""
    package = Path(__file__).parents[1]
    return package / "template" if (package / "template").is_dir() else package.parents[1]


def run(folder: Path) -> None:
    template = template_folder()
    copies = {
        folder / path.relative_to(template): path for pattern in _PATTERNS for path in template.glob(pattern)
    }
    if taken := sorted(path for path in copies if path.exists() or path.is_symlink()):
        raise InputError(
            f"{folder} already has {listing(taken, 3)}. init overwrites nothing, so it wrote nothing."
        )
    check_outputs(copies, [])
    for path, source in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source.read_bytes())
    print(f"Wrote a study. Its settings are in {folder / 'config/config.yaml'}. Next:\n")
    print(f"  cd {shlex.quote(str(folder))}")
    print("  snakemake --cores 8 --configfile config/quick.yaml  # a trial, with no network")
    print("  snakemake --cores 8                                 # the whole study")
