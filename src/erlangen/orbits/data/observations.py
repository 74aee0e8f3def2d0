"""Validation: whatever a caller passes becomes rows of numbers, with names and times."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._errors import InputError
from ..._typing import Array
from .chunks import check_finite, is_lazy, is_sparse
from .timeline import Timeline


@dataclass(frozen=True, eq=False)
class Observations:
    """The input of `detect`.

    Attributes
    ----------
    rows : array, shape (N, n)
        A NumPy, Dask or sparse array that shares the caller's memory. NaN is a missing value.
    columns : tuple of str
        Empty unless the columns have distinct names.
    timeline : Timeline or None
        None if the order of the rows means nothing.
    row_shape : tuple of int
        That of one point, before it was flattened.
    """

    rows: Any
    columns: tuple[str, ...] = ()
    timeline: Timeline | None = None
    row_shape: tuple[int, ...] = ()

    @classmethod
    def of(cls, points: Any, time: Any = None) -> "Observations":
        timed = time is not None and time is not False
        array = as_array(points)
        rows = as_rows(array, series=timed)
        timeline = Timeline.of(time, rows.shape[0]) if timed else None
        return cls(rows, column_names(points), timeline, array.shape[1:])


def as_array(points: Any, name: str = "points") -> Any:
    """Return a NumPy, Dask or sparse array of real numbers, of any shape."""
    if hasattr(points, "var_names"):  # AnnData, perhaps backed by a file
        points = points.X.to_memory() if hasattr(points.X, "to_memory") else points.X
    elif hasattr(points, "points") and not hasattr(points, "shape"):
        points = points.points
    if is_sparse(points):
        array = points.tocsr()
    elif is_lazy(points):
        if math.isnan(sum(points.shape)):
            raise InputError(f"The {name} have no known shape; call compute_chunk_sizes() first.")
        array = points
    else:
        array = _in_memory(points, name)
    if array.dtype.kind not in "biuf":
        cure = " Put real and imaginary parts side by side." if array.dtype.kind == "c" else ""
        raise InputError(f"The {name} must be real numbers, not {array.dtype}.{cure}")
    # LAPACK has no extended precision.
    return array.astype(float) if array.dtype.itemsize > 8 else array


def _in_memory(points: Any, name: str) -> Array:
    try:
        if np.ma.is_masked(points):
            return points.astype(float).filled(np.nan)
        array = np.asarray(points)
        if array.dtype.kind == "O" and hasattr(points, "isna"):  # pandas.NA is no float
            array = np.where(points.isna(), np.nan, array)
        return array.astype(float) if array.dtype.kind in "OSU" else array
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The {name} must be numbers in rows of equal length, with no column of labels "
            f"({error})."
        ) from error


def as_rows(points: Any, name: str = "points", *, series: bool = False) -> Any:
    """Return a real array of shape (N, n). A `series` may have shape (N,), for one column."""
    rows = as_array(points, name)
    if rows.ndim < 2 - series or 0 in rows.shape[1:]:
        raise InputError(
            f"The {name} must have shape (N, n), with a row for each point; got {rows.shape}."
        )
    if is_lazy(rows):
        rows = rows.rechunk({0: "auto"} | dict.fromkeys(range(1, rows.ndim), -1))
    return rows.reshape(rows.shape[0], math.prod(rows.shape[1:]))


def as_points(points: Any, name: str = "points", *, missing: bool = False) -> Array:
    """Return a dense float array in memory, of shape (N, n) with N > 0, and no NaN unless asked."""
    rows = as_rows(points, name)
    rows = np.asarray(rows.toarray() if is_sparse(rows) else rows, dtype=float)
    if not len(rows):
        raise InputError(f"There are no {name}.")
    check_finite(rows, range(len(rows)), missing=missing)
    return rows


def column_names(points: Any) -> tuple[str, ...]:
    """Return the distinct column names of a table, or none."""
    columns = getattr(points, "var_names", getattr(points, "columns", None))
    names = () if columns is None else tuple(map(str, columns))
    return names if len(set(names)) == len(names) else ()


def column_order(points: Any, wanted: tuple[str, ...]) -> list[int] | None:
    """Return where the wanted columns stand in a table, or None to take them as they come."""
    names = column_names(points)
    if names == wanted:
        return None
    if set(names) == set(wanted):
        position = {name: index for index, name in enumerate(names)}
        return [position[name] for name in wanted]
    if _are_names(names) and _are_names(wanted):
        lacking, extra = (
            sorted(set(a) - set(b))[:5] for a, b in [(wanted, names), (names, wanted)]
        )
        faults = [f"{verb} {some}" for verb, some in [("lack", lacking), ("add", extra)] if some]
        raise InputError(
            f"The columns are not those of the fit: they {' and '.join(faults)}. Rename or select "
            "them, or pass a plain array to match them by position."
        )
    return None


def _are_names(names: tuple[str, ...]) -> bool:
    """Whether there are names, other than the numbers that a table without a header is given."""
    return all(names != tuple(map(str, range(first, first + len(names)))) for first in (0, 1))
