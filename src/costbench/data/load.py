"""Loading a study's data set from its source."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from costbench.data.catalogue import Source
from costbench.data.dataset import Column, Dataset
from costbench.data.formats import read_sheet
from costbench.data.labelled import Labelled, label_sheet
from costbench.errors import InputError


def load_source(source: Source, path: Path | str) -> Labelled:
    if source.bundled:
        return Labelled(_bundled(source.bundled), "class", None, (), (), ())
    sheet = read_sheet(path, [source.target], source.header)
    if source.counts:
        sheet = replace(sheet, ignored=())  # The catalogue alone says what to drop.
    labelled = label_sheet(
        sheet,
        source.target,
        drop=source.drop,
        nominal=source.nominal,
        group=source.group,
        decimal=source.decimal,
    )
    if source.counts and labelled.dataset.counts() != source.counts:
        raise InputError(
            f"{source.name}: read {labelled.dataset.counts()}; the catalogue has {source.counts}."
        )
    return labelled


def _bundled(name: str) -> Dataset:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    classes, y = np.unique(np.asarray(bunch.target_names).astype(str)[bunch.target], return_inverse=True)
    return Dataset(bunch.data, y, tuple(Column(str(n)) for n in bunch.feature_names), tuple(classes.tolist()))
