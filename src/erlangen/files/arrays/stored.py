"""Choosing one of the arrays in a container, before any is loaded."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._errors import InputError
from .. import limits
from ..cloud import PointCloud
from ..source import choose_key


@dataclass(frozen=True)
class Stored:
    """An array in a file. `load` returns it bare, or in a `PointCloud` if it comes with names."""

    shape: tuple[int, ...]
    load: Callable[[], Any]
    sparse: bool = False


def read_chosen(contents: dict[str, Stored], key: str | None) -> PointCloud:
    """Load the array called `key`. Scalars and vectors beside a single matrix leave no doubt."""
    matrices = [name for name, each in contents.items() if sum(n > 1 for n in each.shape) > 1]
    shapes = {name: str(each.shape) for name, each in contents.items()}
    name = choose_key(shapes, matrices or shapes, key)
    stored = contents[name]
    if not stored.sparse:
        limits.VALUES.check(math.prod(stored.shape))
    loaded = stored.load()
    cloud = loaded if isinstance(loaded, PointCloud) else PointCloud(loaded)
    return replace(cloud, points=checked(cloud.points), key=name)


def checked(array: Any) -> Any:
    """Return an array of real numbers. SciPy takes the indices of a sparse one on trust."""
    check_type(array.dtype)
    if hasattr(array, "check_format"):
        array.check_format(full_check=True)
    return array


def check_type(dtype: np.dtype) -> None:
    """Raise unless `dtype` is that of real numbers."""
    if dtype.kind not in "biuf":
        content = "Python objects, which are never unpickled" if dtype.hasobject else dtype
        raise InputError(
            f"The array holds {content}. Save a plain array of real numbers; complex numbers "
            "take two columns each."
        )
