"""Storing a model that holds a user's own estimator, and opening it again.

The model file stays plain. In the decider's place it has the bytes of a second skops archive, which the
checksum covers, and which stays closed until all that it names is allowed. To an earlier release, that
entry is a part that it does not know.
"""

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from costbench.analyst.model.own import archive
from costbench.analyst.model.own.inspection import check_estimators
from costbench.analyst.model.own.probe import Probe, answers_of, are_same
from costbench.analyst.model.own.stand_ins import example_of
from costbench.analyst.model.own.trust import entries_for
from costbench.analyst.model.part_modules import import_all_parts
from costbench.analyst.model.soundness import check_structure, predictors_of
from costbench.common.errors import InputError
from costbench.common.parts import CannotSaveError
from costbench.common.user_code import first_line
from costbench.methods.contracts import Decider

_CHANGED = "it answers differently once it is stored and opened again"


@dataclass(frozen=True)
class StoredEstimator:
    """A model's decider, its features and the types of its columns, as a file has them."""

    content: bytes
    versions: dict[str, str]  # by package, of those whose code it needs
    probe: Probe | None

    @classmethod
    def of(cls, model: Mapping[str, Any]) -> "StoredEstimator":
        """From the fields of a `CostModel`. Raises CannotSaveError unless it would open as the same model."""
        examples = [example_of(column) for column in model["columns"]]
        with _as_cannot_save():
            content = archive.dumps((model["decider"], model["features"], examples))
            reopened = _opened(content, model)
            probe = Probe.of(model, predictors_of(model))
            if probe and not probe.fits(reopened, predictors_of(reopened)):
                raise CannotSaveError(_CHANGED)
            content = archive.for_other_processes(content)
            packages = ["sklearn", *(name.partition(".")[0] for name in archive.names_to_allow(content))]
        return cls(content, {name: _version_of(name) for name in packages if _version_of(name)}, probe)

    def as_plain(self) -> dict[str, Any]:
        return {
            "archive": np.frombuffer(self.content, np.uint8),
            "versions": list(self.versions.items()),
            "probe": self.probe and list(astuple(self.probe)),
        }

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "StoredEstimator":
        versions = {str(package): str(version) for package, version in plain["versions"]}
        probe = plain["probe"] and Probe(*(np.asarray(each, float) for each in plain["probe"]))
        return cls(plain["archive"].tobytes(), versions, probe)

    @property
    def names_to_allow(self) -> list[str]:
        return archive.names_to_allow(self.content)

    def open(self, fields: Mapping[str, Any], needed: Sequence[str], allow: Sequence[str]) -> dict[str, Any]:
        """The `fields` of a `CostModel`, completed. `needed` is `names_to_allow`.

        What the user can put right raises InputError. Any other error means damage.
        """
        import_all_parts()
        content = archive.for_this_process(self.content, entries_for(needed, allow))
        versions = self._other_versions()
        try:
            model = _opened(content, fields)
            is_same = self.probe is None or self.probe.fits(model, predictors_of(model))
        except Exception as error:
            if not (versions or needed) or isinstance(error, MemoryError):
                raise
            raise _unusable(f"cannot be opened ({first_line(error)})", versions) from error
        if not is_same:
            raise _unusable("no longer answers as it did when it was saved", versions)
        if versions and self.probe is None:
            raise _unusable("could not be tried on made-up rows, so it needs the same versions", versions)
        if versions:
            warnings.warn(
                f"The model's estimator still answers its made-up rows alike. {versions}", stacklevel=5
            )
        return model

    def _other_versions(self) -> str:
        """A sentence for each package that is installed in another version."""
        return " ".join(
            f"It was saved with {'scikit-learn' if package == 'sklearn' else package} {version[:40]!r}, "
            f"and this is {_version_of(package)!r}."
            for package, version in self.versions.items()
            if _version_of(package) not in ("", version)
        )


def check_can_be_saved(decider: Decider, X: Any, costs: np.ndarray) -> None:
    """Raise CannotSaveError unless a stored copy of the decider would give the same answers to these rows."""
    with _as_cannot_save():
        reopened = archive.loads(archive.dumps(decider))
        check_estimators(reopened)
        answers = answers_of(decider, X, costs)
        is_same = are_same(answers_of(reopened, X, costs), answers)
        if not is_same and are_same(answers_of(decider, X, costs), answers):  # It may answer at random.
            raise CannotSaveError(_CHANGED)


def _opened(content: bytes, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields, with those that an archive holds. All that it names must have been allowed."""
    decider, features, examples = archive.loads(content)
    pairs = zip(fields["columns"], examples, strict=True)
    columns = tuple(replace(column, example=example) for column, example in pairs)
    model = {**fields, "decider": decider, "features": features, "columns": columns}
    check_estimators(decider)
    check_structure(model)
    return model


def _unusable(fault: str, other_versions: str) -> InputError:
    cause = other_versions or "The code that it needs may have changed."
    return InputError(
        f"the model's estimator {fault}. {cause} Go back to what it was saved with, or run compare again."
    )


def _version_of(package: str) -> str:
    """Of a package that is imported already, or else empty."""
    return str(getattr(sys.modules.get(package), "__version__", ""))


@contextmanager
def _as_cannot_save() -> Iterator[None]:
    try:
        yield
    except CannotSaveError:
        raise
    except Exception as error:  # skops, pickle and the user's code may raise anything.
        raise CannotSaveError(f"skops cannot store it and open it again ({first_line(error)})") from error
