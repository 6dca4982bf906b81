"""Name values by their content, for the keys of the cache.

What users' own code computes may depend on anything, such as a global that was edited. So a name
that involves such code is *transient*: it holds for one fit or search, and never goes to the disk.
"""

import inspect
import secrets
from functools import cache
from importlib.metadata import version
from pathlib import Path, PurePath
from typing import Any

import joblib
import numpy as np
from xxhash import xxh3_128

# Parameters that change how a result is computed but not the result.
_IGNORED_PARAMETERS = ("n_jobs", "verbose")
# The results of these packages' classes and functions follow from their parameters and input.
_PURE_PACKAGES = ("builtins", "numpy", "scipy", "sklearn", "sklearn_compdist")
_TRANSIENT = "<transient>"


@cache
def code_version() -> str:
    """Hash the source of the whole package and the versions of what it computes with."""
    state = xxh3_128()
    for name in ("fastcluster", "numpy", "scikit-learn", "scipy"):
        state.update(version(name).encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        state.update(path.read_bytes())
    return state.hexdigest()


def fingerprint(*values: Any) -> str:
    """Hash values, and estimators by their class and parameters, alike in every process."""
    description = _describe(values)
    if _TRANSIENT not in description:
        return xxh3_128(description.encode()).hexdigest()
    return _TRANSIENT + xxh3_128(f"{_name_of_run()}{description}".encode()).hexdigest()


def is_transient(key: Any) -> bool:
    """Whether a fingerprint, or a key that holds some, involves users' code."""
    return _TRANSIENT in repr(key)


def _name_of_run() -> str:
    """One name for all the fits of the search or cross-validation under way, or else a new one."""
    search, frame = None, inspect.currentframe()
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith("sklearn.model_selection."):
            search = frame
        frame = frame.f_back
    name = secrets.token_hex(16)
    # Kept with the variables of the outermost call, the name ends when that call does.
    return name if search is None else search.f_locals.setdefault(_TRANSIENT, name)


def _describe(value: Any) -> str:
    if value is None or isinstance(value, str | bytes | int | float | PurePath):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"({','.join(map(_describe, value))})"
    if isinstance(value, set | frozenset):
        return f"{{{','.join(sorted(map(_describe, value)))}}}"
    if isinstance(value, dict):
        return _describe({_describe(item) for item in value.items()})
    if isinstance(value, np.ndarray | np.generic) and value.dtype == object:
        return _describe(value.tolist())
    if isinstance(value, np.ndarray | np.generic | np.random.RandomState | np.ufunc):
        return joblib.hash(value)
    if inspect.isclass(value) or inspect.isfunction(value):
        name = f"{value.__module__}.{value.__qualname__}"
        is_pure = name.partition(".")[0] in _PURE_PACKAGES and "<" not in name
        return name if is_pure else f"{_TRANSIENT}{id(value)}"
    if type(value).__module__.startswith(f"{__package__}.") and hasattr(value, "fingerprint"):
        return value.fingerprint  # A corpus or a lexicon.
    # A frozen estimator keeps what it has learnt, which its parameters do not tell.
    if hasattr(value, "get_params") and type(value).__name__ != "FrozenEstimator":
        parameters = value.get_params(deep=False)
        kept = {name: item for name, item in parameters.items() if name not in _IGNORED_PARAMETERS}
        return _describe((type(value), kept))
    return f"{_TRANSIENT}{secrets.token_hex(16)}"
