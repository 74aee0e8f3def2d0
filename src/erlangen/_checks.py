"""Validation of numerical arguments."""

import numpy as np
from numpy.typing import ArrayLike

from ._errors import InputError
from ._typing import Array


def finite(values: ArrayLike, name: str) -> Array:
    """Return `values` as an array of finite floats."""
    try:
        array = np.asarray(values).astype(float, casting="same_kind", copy=False)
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


def broadcast(**arrays: Array) -> tuple[Array, ...]:
    """Broadcast the named arrays against each other."""
    try:
        return tuple(np.broadcast_arrays(*arrays.values()))
    except ValueError:
        shapes = " and ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"The shapes of {shapes} do not broadcast; make them agree.") from None
