"""From the array that a file holds to a matrix of points: its columns, and its empty rows."""

import math
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from .._errors import InputError
from .._typing import Array
from . import limits
from .cloud import PointCloud
from .columns import Request, select

_BLOCK_VALUES = 2**22  # Checked at a time, so that a memory-mapped file need not fit in memory.
_LARGEST_DENSE = 20_000_000  # A sparse matrix of more entries, 160 MB as floats, stays sparse.
_FAR_WIDER = 5  # Columns for each row, beyond which a matrix may have been saved on its side.


def take_columns(cloud: PointCloud, request: Request) -> PointCloud:
    """Flatten an array to a point in each row, and take the columns that were asked for."""
    points, size = cloud.points, math.prod(cloud.points.shape)
    if not points.ndim or not size:
        raise InputError(f"The array has shape {points.shape}. Save one point in each row.")
    if isinstance(points, np.ndarray):
        if points.ndim > 2 and not points.flags.c_contiguous:
            limits.VALUES.check(size)  # Flattening will copy it.
        points = points.reshape(len(points), -1)
    else:
        import scipy.sparse

        limits.SPARSE_SIDE.check(max(points.shape))
        points = scipy.sparse.csr_array(points.reshape((points.shape[0], -1)))
    if not request:
        return replace(cloud, points=points)

    count = points.shape[1]
    selection = select(cloud.columns or [""] * count, [None] * count, request)
    if selection.time is not None:
        times = densified(points[:, [selection.time]], points.shape[0])[:, 0].astype(float)
        cloud = replace(cloud, times=times)
    first, count = selection.used[0], len(selection.used)
    if selection.used == list(range(first, first + count)):
        points = points[:, first : first + count]
    else:
        if isinstance(points, np.ndarray):
            limits.VALUES.check(points.shape[0] * count)  # Scattered columns are copied.
        points = points[:, selection.used]
    return replace(cloud, points=points, columns=selection.names, left_out=selection.left_out)


def densified(points: Any, most: int) -> Any:
    """Return a sparse matrix as an array, unless that would have more than `most` entries."""
    is_small = not isinstance(points, np.ndarray) and math.prod(points.shape) <= most
    return points.toarray() if is_small else points


def with_hint(cloud: PointCloud) -> PointCloud:
    """Advise transposing a matrix that is far wider than long."""
    rows, columns = cloud.points.shape
    if columns < _FAR_WIDER * rows:
        return cloud
    hint = "there are far more columns than rows: if each column is a point, set transpose"
    return replace(cloud, hint=f"{hint} (--transpose)")


def without_empty_rows(cloud: PointCloud) -> PointCloud:
    """Refuse infinities and missing times, and set aside the rows that hold no value."""
    points = densified(cloud.points, _LARGEST_DENSE)
    cloud = replace(cloud, points=points)
    empty = _find_empty_rows(cloud)
    if not (cloud.empty_rows or empty.any()) and cloud.times is None:
        return replace(cloud, rows=None)
    rows = np.arange(1, len(empty) + 1) if cloud.rows is None else cloud.rows
    if empty.all():
        raise InputError("Every value is missing. Export the data again.")
    if empty.any():
        limits.VALUES.check(points.size)
        cloud = replace(
            cloud,
            points=points[~empty],
            labels=cloud.labels and tuple(compress(cloud.labels, ~empty)),
            times=None if cloud.times is None else cloud.times[~empty],
            rows=rows[~empty],
            empty_rows=tuple(sorted([*cloud.empty_rows, *rows[empty].tolist()])),
        )
    if cloud.times is not None and len(untimed := rows[~empty][~np.isfinite(cloud.times)]):
        raise InputError(f"Row {untimed[0]} has no time. Fill it in, or remove the row.")
    return cloud if cloud.empty_rows else replace(cloud, rows=None)


def _find_empty_rows(cloud: PointCloud) -> Array:
    """Tell which rows hold nothing but NaN, and raise at an infinity."""
    points, (count, width) = cloud.points, cloud.points.shape
    empty = np.zeros(count, bool)
    is_dense = isinstance(points, np.ndarray)
    if points.dtype.kind != "f" or (not is_dense and np.isfinite(points.data).all()):
        return empty
    step = max(1, _BLOCK_VALUES // max(1, width))
    for start in range(0, count, step):
        block = densified(points[start : start + step], step * width)
        if np.isfinite(block).all():
            continue
        if np.isinf(block).any():
            row, column = np.argwhere(np.isinf(block))[0]
            name = cloud.columns[column] if cloud.columns else column + 1
            place = start + row + 1 if cloud.rows is None else cloud.rows[start + row]
            raise InputError(
                f"The value at row {place}, column {name} (counting from 1) is "
                "infinite. Correct it, or write NaN for a missing value."
            )
        empty[start : start + step] = np.isnan(block).all(1)
    return empty
