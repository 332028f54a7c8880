"""costbench init: write a study that Snakemake can run."""

from pathlib import Path

from costbench.common.errors import InputError, listing
from costbench.common.files import check_outputs
from costbench.workflow import HOME
from costbench.workflow.snakefile import command_line

_COPIED = ("config/*.yaml", "config/README.md", "config/costs/*.csv", "profiles/*/*")
_SNAKEFILE = """\
# A costbench study. Its settings are in config/config.yaml, and its rules are those of the installed release.

from costbench.workflow import SNAKEFILE


configfile: f"{workflow.current_basedir}/config/config.yaml"


module study:
    snakefile:
        SNAKEFILE
    config:
        config


use rule * from study


onstart:
    study.onstart()


onsuccess:
    study.onsuccess()


# Rules of your own go here.
"""


def run(folder: Path) -> None:
    """Write the configs, the profiles and a Snakefile, unless the folder has any of them."""
    sources = (path for pattern in _COPIED for path in HOME.glob(pattern) if path.is_file())
    copies = {folder / path.relative_to(HOME): path.read_bytes() for path in sources}
    copies[folder / "Snakefile"] = _SNAKEFILE.encode()
    if taken := sorted(path for path in copies if path.exists() or path.is_symlink()):
        raise InputError(
            f"{folder} already has {listing(taken, 3)}. init overwrites nothing, so it wrote nothing."
        )
    check_outputs(copies, [])
    for path, content in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    print(f"Wrote a study. Its settings are in {folder / 'config/config.yaml'}. Next:\n")
    print(f"  {command_line(['cd', str(folder)])}")
    print("  costbench run --cores 8 --configfile config/quick.yaml  # a trial, with no network")
    print("  costbench run --cores 8                                 # the whole study")
