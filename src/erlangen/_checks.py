"""Validation of arguments."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._errors import InputError
from ._typing import Array


def finite(values: ArrayLike, name: str, dtype: DTypeLike = float) -> Array:
    """Return `values` as an array of finite floats, or of another `dtype`."""
    try:
        array = np.asarray(values).astype(dtype, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold real numbers; convert it to a float array.") from None
    if not (valid := np.isfinite(array)).all():
        first = np.argwhere(~valid)[0].tolist()
        where = f", first at index {first}" if first else ""
        raise InputError(f"{name} holds NaN or infinity{where}; remove or replace those values.")
    return array


def positive(value: float, name: str) -> float:
    """Return `value` as a positive float."""
    array = finite(value, name)
    if array.ndim or array <= 0:
        raise InputError(f"{name} must be one positive number, not {value!r}.")
    return float(array)


def integer(value: int, name: str, least: int, most: int | None = None) -> int:
    """Return `value` as an integer from `least` to `most`."""
    if (
        not isinstance(value, int | np.integer)
        or value < least
        or (most is not None and value > most)
    ):
        bounds = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be an integer {bounds}, not {value!r}.")
    return int(value)


def two_names(names: Iterable[object]) -> tuple[str, str]:
    """Return what a summary or a figure calls the two sides of a comparison."""
    given = list(map(str, names)) if np.iterable(names) and not isinstance(names, str) else []
    if len(given) != 2:
        raise InputError(f'names must be a pair, such as ("before", "after"), not {names!r}.')
    return given[0], given[1]


def broadcast(**arrays: Array) -> tuple[Array, ...]:
    """Broadcast the named arrays against each other."""
    try:
        return tuple(np.broadcast_arrays(*arrays.values()))
    except ValueError:
        shapes = " and ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"The shapes of {shapes} do not broadcast; make them agree.") from None
