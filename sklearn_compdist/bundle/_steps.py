"""The steps after the encoder, as JSON and arrays."""

from collections.abc import Iterator
from inspect import isabstract
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from sklearn_compdist import compose, metrics, tensors
from sklearn_compdist._cache import Arrays, checksum
from sklearn_compdist.exceptions import FormatError

# The only classes that a file can name.
CLASSES: dict[str, type[BaseEstimator]] = {
    name: cls
    for package in (compose, metrics, tensors)
    for name in package.__all__
    if isinstance(cls := getattr(package, name), type) and issubclass(cls, BaseEstimator)
    if not isabstract(cls) and cls not in (compose.Composer, tensors.TensorBuilder)
}


def flat_steps(pipeline: Pipeline, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The steps of a pipeline, with those of inner pipelines in their place."""
    for name, step in pipeline.steps:
        if type(step) is Pipeline:
            yield from flat_steps(step, f"{prefix}{name}.")
        else:
            yield prefix + name, step


def describe(value: Any, arrays: Arrays, where: str) -> Any:
    """Turn a step or a parameter into JSON, and add its arrays to `arrays`."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        items = [describe(item, arrays, where) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if CLASSES.get(type(value).__name__) is type(value):
        groups = {"parameters": value.get_params(deep=False), "fitted": _fitted_attributes(value)}
        return {"class": type(value).__name__, "output": getattr(value, "_container", None)} | {
            group: {name: describe(item, arrays, where) for name, item in items.items()}
            for group, items in groups.items()
        }
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            return describe(array.tolist(), arrays, where)
        name = f"step-{checksum({'': array})[:16]}"
        arrays[name] = array
        return {"array": name}
    raise TypeError(
        f"The step {where!r} cannot go into a bundle: {type(value).__name__} is not one of the "
        "composers, tensor builders and similarities of sklearn_compdist, and a bundle holds no "
        "code. Bundle the steps before it, as in pipeline[:-1], or use joblib.dump."
    )


def rebuild(value: Any, arrays: Arrays) -> Any:
    """Undo `describe`."""
    match value:
        case list():
            return [rebuild(item, arrays) for item in value]
        case {"tuple": items}:
            return tuple(rebuild(items, arrays))
        case {"float": text}:
            return float(text)
        case {"array": name}:
            return arrays[name]
        case dict():
            return _rebuild_estimator(value, arrays)
    return value


def _rebuild_estimator(record: dict[str, Any], arrays: Arrays) -> BaseEstimator:
    cls = CLASSES.get(record["class"])
    if cls is None or not record["parameters"].keys() <= cls().get_params().keys():
        raise FormatError(
            f"this version of sklearn-compdist has no step {record['class']!r:.80} with the "
            f"parameters {list(record['parameters'])}; upgrade sklearn-compdist"
        )
    estimator = cls(**{name: rebuild(item, arrays) for name, item in record["parameters"].items()})
    for name, item in record["fitted"].items():
        if not _is_fitted_name(name):
            raise ValueError(f"{name!r} is no fitted attribute")
        setattr(estimator, name, rebuild(item, arrays))
    if isinstance(estimator, compose.Composer) and record["output"]:
        estimator.set_output(transform=record["output"])
    return estimator


def _fitted_attributes(estimator: BaseEstimator) -> dict[str, Any]:
    return {name: value for name, value in vars(estimator).items() if _is_fitted_name(name)}


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")
