"""What the Snakefile calls: the study's config, the plan of its jobs, and the steps that they run."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The folder of the Snakefile, its configs and the published leaderboard. A wheel carries a copy of them,
# and an editable install uses its checkout.
HOME = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = str(HOME / "Snakefile")
