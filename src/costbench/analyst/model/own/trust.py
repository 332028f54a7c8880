"""Which classes and functions a model may name unasked, and what `--allow` adds to those.

skops trusts scikit-learn's estimators, numpy's arrays and ufuncs, and Python's plain containers.
"""

import re
import shlex
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import PurePath

from costbench.common.errors import InputError, NotAllowedError
from costbench.common.user_code import UserCode, module_name_of

MAIN = "__main__"
_NAME = re.compile(r"\w[\w.-]{0,200}\.\w{1,100}")  # It means nothing to a shell or a terminal.

# These only hold values or compute with them. Before you add one, remember that a file may call it.
_SAFE = {
    "builtins": "dict frozenset object",
    "collections": "Counter OrderedDict",
    "datetime": "date datetime timedelta timezone",
    "decimal": "Decimal",
    "functools": "partial",
    "numpy": "dtype floating integer number",
    "sklearn.calibration": "_CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
    "sklearn.compose._column_transformer": "_RemainderColsList make_column_selector",
    "sklearn.gaussian_process._gpc": "_BinaryGaussianProcessClassifierLaplace",
    "sklearn.metrics._scorer": "_CurveScorer _MultimetricScorer _PassthroughScorer _Scorer",
    "sklearn.utils._bunch": "Bunch",
    "sklearn.utils._metadata_requests": "MetadataRequest MethodMetadataRequest",
    "sklearn.utils.validation": "check_array",
    "costbench.analyst.model.own.stand_ins": "StandIn",
    "costbench.learners.wrapped.labels": "Renumbered",
    # The trees of all these hold indices that compiled code follows unchecked. inspection.py checks them.
    "sklearn.tree._tree": "Tree",
    "sklearn.ensemble._hist_gradient_boosting.predictor": "TreePredictor",
    "costbench.estimators.c45": "C45Classifier",
    "costbench.estimators.c45_rules": "C45RulesClassifier",
    "costbench.estimators.cost_sensitive": "BagCost MetaCost MinimumExpectedCost",
    "costbench.estimators.recommended": "RecommendedClassifier",
}
# So does each public name that these modules define themselves.
_SAFE_MODULES = (
    "sklearn.feature_selection._mutual_info",
    "sklearn.feature_selection._univariate_selection",
    "sklearn.gaussian_process.kernels",
    "sklearn.metrics._classification",
    "sklearn.metrics._ranking",
    "sklearn.model_selection._split",
    "sklearn.neural_network._stochastic_optimizers",
)


def not_known_to_be_safe(names: Iterable[str]) -> list[str]:
    """Those of a file's names that need `--allow`. They are fit to be shown, or else this raises an error."""
    unknown = sorted(name for name in names if not _is_safe(name))
    if not all(map(_NAME.fullmatch, unknown)):
        raise ValueError("it names a class in a way that no class is named")
    return unknown


def allow_option(names: Iterable[str], methods: Iterable[str] = ()) -> str:
    """The option that allows these names, ready to paste into a shell.

    A name from a file that is among the user's `methods` gets that file's path.
    """
    files = [method.rpartition(":")[0] for method in methods if ".py:" in method]
    by_module = {module_name_of(PurePath(file)): file for file in files}
    entries = []
    for name in names:
        module, _, attribute = name.rpartition(".")
        entries.append(f"{by_module[module]}:{attribute}" if module in by_module else name)
    return f"--allow {shlex.quote(','.join(entries))}"


def entries_for(needed: Sequence[str], allow: Sequence[str]) -> dict[str, str]:
    """For each name that a file needs, the entry of `allow` that stands for it. It imports nothing."""
    entries = {
        name: name if name in allow else next((entry for entry in allow if _stands_for(entry, name)), "")
        for name in needed
    }
    if all(entries.values()):
        return entries
    wanted = [entry or name for name, entry in entries.items()]
    message = (
        "the model holds code that is not known to be safe, and opening it would run that code. "
        f"If you trust the file and know each of these names, add {allow_option(wanted)} "
        f"(in Python, allow={wanted!r})."
    )
    if in_main := [name for name in wanted if name.startswith(f"{MAIN}.")]:
        message += f" {_where_to_find(in_main[0])}"
    raise NotAllowedError(message)


def module_of(entry: str) -> str:
    """Import what an entry of `allow` names, which runs its code, and give its module's name."""
    try:
        module = UserCode(entry).module()
    except InputError as error:
        raise InputError(f"allow: {error}. {_where_to_find(entry)}") from error
    if not hasattr(module, _last_part(entry)):
        raise InputError(f"allow: there is no {entry}. {_where_to_find(entry)}")
    return module.__name__


def _is_safe(name: str) -> bool:
    module, _, attribute = name.rpartition(".")
    if module in _SAFE_MODULES and not attribute.startswith("_"):
        return getattr(getattr(import_module(module), attribute, None), "__module__", None) == module
    return attribute in _SAFE.get(module, "").split()


def _stands_for(entry: str, name: str) -> bool:
    """Whether the user's entry is another way to the name. The entry is then what is imported."""
    module, _, attribute = name.rpartition(".")
    if ":" in entry:
        file, _, own_attribute = entry.rpartition(":")
        is_home = module.rpartition(".")[2] == module_name_of(PurePath(file))
    else:
        package, _, own_attribute = entry.rpartition(".")
        is_home = module.startswith(f"{package}.")  # lightgbm.Booster, for lightgbm.basic.Booster
    return own_attribute == attribute and entry != attribute and (is_home or module == MAIN)


def _where_to_find(entry: str) -> str:
    in_a_file = f"path/to/file.py:{_last_part(entry)}"
    if entry.startswith(f"{MAIN}."):
        return (
            f"{MAIN} is the script or notebook that made the model. Anywhere else, copy the definition "
            f"to a file, and allow {in_a_file} in place of {entry}."
        )
    return f"Install its package, or run in the folder of its file, or allow it as {in_a_file}."


def _last_part(entry: str) -> str:
    return re.split(r"[.:]", entry)[-1]
