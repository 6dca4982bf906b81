"""Cache keys that change whenever parameters or code do."""

import sys
from functools import cache
from importlib.metadata import version
from inspect import isfunction
from pathlib import Path
from types import CodeType
from typing import Any

import joblib
from xxhash import xxh3_128

# Parameters that change how a result is computed but not the result.
_IGNORED_PARAMETERS = ("n_jobs", "verbose")
_VERSIONED_PACKAGES = ("builtins", "numpy", "scipy", "sklearn", "sklearn_compdist")


@cache
def code_version(*subpackages: str) -> str:
    """Hash the source of some of our subpackages and the versions of what they compute with."""
    state = xxh3_128()
    for name in ("fastcluster", "numpy", "scikit-learn", "scipy"):
        state.update(version(name).encode())
    for subpackage in subpackages:
        for path in sorted((Path(__file__).parent / subpackage).glob("*.py")):
            state.update(path.read_bytes())
    return state.hexdigest()


def fingerprint(*values: Any) -> str:
    """Hash values, estimators by their class and parameters, alike in every process."""
    return xxh3_128(_describe(values).encode()).hexdigest()


def _describe(value: Any) -> str:
    if value is None or isinstance(value, str | bytes | int | float):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"({','.join(map(_describe, value))})"
    if isinstance(value, set | frozenset):
        return f"{{{','.join(sorted(map(_describe, value)))}}}"
    if isinstance(value, dict):
        return _describe({_describe(item) for item in value.items()})
    if isinstance(value, type):
        return _describe([_describe_class(base) for base in value.__mro__])
    if isinstance(value, CodeType):
        return _describe((value.co_code, value.co_consts, value.co_names))
    if isfunction(value):
        return _describe_function(value)
    if hasattr(value, "get_params"):
        parameters = value.get_params(deep=False)
        kept = {name: item for name, item in parameters.items() if name not in _IGNORED_PARAMETERS}
        return _describe((type(value), kept))
    return joblib.hash(value)


def _describe_class(cls: type) -> str:
    """A user's class may be edited between runs, so its methods are part of its identity."""
    package = cls.__module__.partition(".")[0]
    if package in _VERSIONED_PACKAGES:
        return f"{cls.__module__}.{cls.__name__}"
    members = {
        name: member
        for name, member in vars(cls).items()
        if isfunction(member) or (isinstance(member, int | float | str) and name[:2] != "__")
    }
    return _describe((cls.__name__, getattr(sys.modules.get(package), "__version__", ""), members))


def _describe_function(function: Any) -> str:
    """Its code, and the plain values and functions that the code refers to."""
    code = function.__code__
    referred = [cell.cell_contents for cell in function.__closure__ or ()]
    referred += [function.__globals__.get(name) for name in code.co_names]
    return _describe(
        [code, function.__defaults__]
        + [value for value in referred if isinstance(value, int | float | str)]
        + [value.__code__ for value in referred if isfunction(value)]
    )
