"""Checks and parameter handling that several estimators share."""

from collections.abc import Callable, Collection
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_scalar

MAX_DENSE_BYTES = 8 << 30


def check_option(value: Any, name: str, options: Collection[str | None]) -> None:
    """Refuse a parameter that is not one of `options`."""
    if not (value is None or isinstance(value, str)) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}.")


def check_number(value: Any, name: str, most: float = np.inf, *, positive: bool = False) -> None:
    """Refuse a parameter that is not a finite number from 0, or from above 0, up to `most`."""
    check_scalar(value, name, Real)
    is_large_enough = value > 0 if positive else value >= 0
    if not (is_large_enough and value <= most and value < np.inf):
        bounds = "above 0" if positive else "0 or more"
        if most < np.inf:
            bounds = f"above 0 and at most {most}" if positive else f"from 0 to {most}"
        raise ValueError(f"{name} must be {bounds}, got {value}.")


def check_dense_size(shape: tuple[int, ...], dtype: Any, what: str, remedy: str) -> None:
    """Refuse an array past the limit before anything is allocated."""
    n_bytes = np.prod(shape, dtype=float) * np.dtype(dtype).itemsize
    if n_bytes > MAX_DENSE_BYTES:
        raise ValueError(
            f"{what} of shape {shape} would take {n_bytes / 2**30:,.0f} GiB, "
            f"past the limit of {MAX_DENSE_BYTES >> 30} GiB. {remedy}"
        )


def kernel_input(values: np.ndarray, dtype: type | None = None) -> np.ndarray:
    """A contiguous, read-only view, so that one compiled kernel serves mapped and fresh arrays."""
    view: np.ndarray = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def seeded_clone(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """Clone an estimator and seed whatever is unseeded in it, so that its result can be cached."""
    estimator = clone(estimator)
    seeds = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return estimator.set_params(**seeds) if seeds else estimator


class DefaultPartsMixin:
    """Let `set_params(part__name=...)` work where None stands for a default estimator."""

    _default_parts: ClassVar[dict[str, Callable[[], BaseEstimator]]] = {}

    def set_params(self, **params: Any) -> Self:
        """Set the parameters of this estimator and of the estimators inside it.

        Parameters
        ----------
        **params : dict

        Returns
        -------
        self
        """
        for name, make_default in self._default_parts.items():
            is_nested = any(key.startswith(f"{name}__") for key in params)
            if is_nested and params.get(name, getattr(self, name)) is None:
                params[name] = make_default()
        return super().set_params(**params)  # type: ignore[misc]

    def _part(self, name: str) -> Any:
        part = getattr(self, name)
        return self._default_parts[name]() if part is None else part
