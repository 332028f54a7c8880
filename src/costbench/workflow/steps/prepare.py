"""Read a data set, check it, and split it into folds."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from costbench.data.catalogue import Source
from costbench.data.load import load_source
from costbench.errors import InputError
from costbench.files import sha256
from costbench.learning.folds import assign_folds
from costbench.seeds import derive_seed
from costbench.workflow.steps import download


def run(source: dict[str, Any], folds: int, repeats: int, seed: int, raw: list[Path], out: Path) -> None:
    origin = Source(**source)
    if raw and sha256(raw[0]) != origin.sha256:
        if not origin.is_downloaded:
            raise InputError(f"{raw[0]} changed while the study ran. Run it again.")
        download.run(source, raw[0])
    labelled = load_source(origin, raw[0] if raw else "")
    for warning in labelled.warnings:
        print(f"{origin.name}: {warning}", file=sys.stderr)
    data, seeds = (
        labelled.dataset,
        (derive_seed(seed, origin.name, "folds", repeat) for repeat in range(repeats)),
    )
    try:
        splits = np.array([assign_folds(data.y, folds, split_seed, labelled.groups) for split_seed in seeds])
    except InputError as error:
        raise InputError(f"{origin.name}: {error}") from None
    # Folds are numbered on through the repeats.
    extras = {"folds": splits + folds * np.arange(repeats)[:, None]}
    data.save(out, **extras, **({} if labelled.groups is None else {"groups": labelled.groups}))
