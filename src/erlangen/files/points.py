"""Reading a point cloud from any supported file."""

import math
from typing import Any

import numpy as np

from .._errors import InputError
from .._typing import Array
from . import limits
from .arrays.formats import ARRAY_SUFFIXES, read_array
from .arrays.images import IMAGE_SUFFIXES, read_images
from .cloud import PointCloud
from .columns import Columns, select
from .source import PathLike, read_bytes, reading, refuse_key

_BLOCK_VALUES = 2**22  # Checked at a time, so that a memory-mapped file need not fit in memory.


def read_points(
    path: PathLike, *, key: str | None = None, columns: Columns = None, header: bool | None = None
) -> Array:
    """Read a point cloud from a table, an array file or images.

    Parameters
    ----------
    path : path-like
        A ``.npy``, ``.npz``, ``.mat``, HDF5, Parquet or ``.xlsx`` file, a folder of images or an
        image file of several frames. Anything else is read as delimited text, which may be
        compressed.
    key : str, optional
        The array or sheet to read, where the file has several.
    columns : str or sequence of str or int, optional
        The coordinates: names, ranges such as ``"x:z"``, or positions. Integers count from 0, and
        positions in a string such as ``"2,4-6"`` from 1. By default, all columns of numbers
        other than an index, row numbers and identifiers.
    header : bool, optional
        Whether a text table or sheet has a row of column names. By default this is inferred.

    Returns
    -------
    points : ndarray of shape (N, n)
        Finite values, with images and volumes flattened. Arrays keep their stored type, and a
        ``.npy`` file is memory-mapped for reading.

    Raises
    ------
    InputError
        If the file is unreadable, ambiguous or too large, or a value is bad or missing.

    See Also
    --------
    read_point_cloud : The same, with column names and row labels.
    """
    return read_point_cloud(path, key=key, columns=columns, header=header).points


def read_point_cloud(
    path: PathLike, *, key: str | None = None, columns: Columns = None, header: bool | None = None
) -> PointCloud:
    """Read points together with their labels and an account of the columns used.

    Parameters
    ----------
    path, key, columns, header
        As for `read_points`.

    Returns
    -------
    cloud : PointCloud
        ``str(cloud)`` sums it up in a line.
    """
    with reading(path) as file:
        suffix = file.suffix.lower()
        if suffix in ARRAY_SUFFIXES:
            cloud = _from_array(read_array(file, key), columns)
        elif suffix in IMAGE_SUFFIXES or file.is_dir():
            refuse_key(key)
            if columns is not None:
                raise InputError("Images have no columns to choose from, so leave out columns.")
            cloud = read_images(file)
        elif suffix in (".parquet", ".pq"):
            from .tables.parquet import read_parquet

            refuse_key(key)
            cloud = read_parquet(file, columns)
        else:
            from .tables.delimited import read_delimited
            from .tables.table import read_table
            from .tables.workbook import WORKBOOK_SUFFIXES, read_sheet

            if suffix in WORKBOOK_SUFFIXES:
                grid = read_sheet(file, key)
            else:
                refuse_key(key)
                grid = read_delimited(read_bytes(file))
            return read_table(grid, columns, header)
        _check_finite(cloud)
        return cloud


def _from_array(array: Any, columns: Columns) -> PointCloud:
    size = math.prod(array.shape)
    if not array.ndim or not size:
        raise InputError(f"The array has shape {array.shape}. Save one point in each row.")
    if not isinstance(array, np.ndarray):
        limits.VALUES.check(size)
        array = array.toarray()
    if array.ndim > 2 and not array.flags.c_contiguous:
        limits.VALUES.check(size)  # Flattening will copy it.
    points = array.reshape(len(array), -1)
    if columns is None:
        return PointCloud(points)
    selection = select([""] * points.shape[1], [None] * points.shape[1], columns)
    first, count = selection.used[0], len(selection.used)
    if selection.used == list(range(first, first + count)):
        return PointCloud(points[:, first : first + count], selection.names, selection.left_out)
    limits.VALUES.check(len(points) * count)
    return PointCloud(points[:, selection.used], selection.names, selection.left_out)


def _check_finite(cloud: PointCloud) -> None:
    points = cloud.points
    if points.dtype.kind != "f":
        return
    step = max(1, _BLOCK_VALUES // max(1, points.shape[1]))
    for start in range(0, len(points), step):
        finite = np.isfinite(points[start : start + step])
        if not finite.all():
            row, column = np.unravel_index(finite.argmin(), finite.shape)
            name = cloud.columns[column] if cloud.columns else column + 1
            raise InputError(
                f"The value at row {start + row + 1}, column {name} (counting from 1) is missing "
                "or not finite. Fill it in, or remove the row or the column."
            )
