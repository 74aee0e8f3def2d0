"""Reading a point cloud from any supported file."""

import math
import warnings
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import InputError
from .._typing import Array
from . import limits
from .arrays.formats import ARRAY_SUFFIXES, read_array
from .arrays.h5ad import from_anndata, read_h5ad
from .arrays.images import IMAGE_SUFFIXES, read_images
from .arrays.matrix_market import is_matrix_market, read_counts
from .arrays.nwb import read_nwb
from .cloud import PointCloud
from .columns import Column, Columns, Request, select
from .source import PathLike, read_bytes, reading, refuse_key

_BLOCK_VALUES = 2**22  # Checked at a time, so that a memory-mapped file need not fit in memory.
_LARGEST_DENSE = 20_000_000  # A sparse matrix of more entries, 160 MB as floats, stays sparse.
_FAR_WIDER = 5  # Columns for each row, beyond which a matrix may have been saved on its side.


def read_points(
    path: PathLike,
    *,
    key: str | None = None,
    columns: Columns = None,
    header: bool | None = None,
    transpose: bool = False,
    bin_width: float | None = None,
) -> Array:
    """Read a point cloud from a table, an array file or images.

    Parameters
    ----------
    path : path-like
        A ``.npy``, ``.npz``, ``.mat``, HDF5, ``.h5ad``, ``.nwb``, Parquet or ``.xlsx`` file, a
        folder of images or an image file of several frames. Anything else is read as delimited
        text or Matrix Market, which may be compressed.
    key : str, optional
        The array or sheet to read, where the file has several.
    columns : str or sequence of str or int, optional
        The coordinates: names, ranges such as ``"x:z"``, or positions. Integers count from 0, and
        positions in a string such as ``"2,4-6"`` from 1. By default, all columns of numbers
        other than an index, row numbers and identifiers.
    header : bool, optional
        Whether a text table or sheet has a row of column names. By default this is inferred.
    transpose : bool, default False
        Whether the file has a point in each column. `columns` then chooses among its rows.
    bin_width : float, optional
        For the units of an NWB file: the seconds over which spikes are counted.

    Returns
    -------
    points : ndarray of shape (N, n)
        With NaN for missing values, and images and volumes flattened. Arrays keep their stored
        type, and a ``.npy`` file is memory-mapped for reading. Only a sparse matrix of over a
        billion entries stays sparse.

    Raises
    ------
    InputError
        If the file is unreadable, ambiguous or too large, or a value is bad.

    Warns
    -----
    UserWarning
        If empty rows were skipped, so that the points do not line up with the file.

    See Also
    --------
    read_point_cloud : The same, with column names, row labels and times.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("cells.csv").write_text("cell,x,y\\nA,1.5,-2\\nB,,3\\n")
    >>> read_points("cells.csv").tolist()
    [[1.5, -2.0], [nan, 3.0]]
    """
    cloud = read_point_cloud(
        path, key=key, columns=columns, header=header, transpose=transpose, bin_width=bin_width
    )
    if cloud.empty_rows:
        warnings.warn(
            f"{path}: Empty rows were skipped: {len(cloud.empty_rows):,}, the first at "
            f"{cloud.empty_rows[0]}. read_point_cloud tells each point's row.",
            stacklevel=2,
        )
    return _dense(cloud.points, limits.VALUES.most)


def read_point_cloud(
    path: PathLike,
    *,
    key: str | None = None,
    columns: Columns = None,
    header: bool | None = None,
    time: Column | None = None,
    transpose: bool = False,
    bin_width: float | None = None,
) -> PointCloud:
    """Read points together with their labels and times, and an account of what was used.

    Parameters
    ----------
    path : path-like or AnnData
        As for `read_points`.
    key, columns, header, transpose, bin_width
        As for `read_points`.
    time : str or int, optional
        The column that holds numbers, dates or clock times, by name or position as in `columns`.
        It is left out of the points. For AnnData, a column of ``obs``.

    Returns
    -------
    cloud : PointCloud
        ``str(cloud)`` sums it up in a line. `erlangen.detect` takes it as it is.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("tides.csv").write_text("day,x,y\\n2024-03-01,1.5,-2\\n2024-03-02,0.5,3\\n")
    >>> cloud = read_point_cloud("tides.csv", time="day")
    >>> print(cloud)
    2 rows, 2 columns: x, y; left out: day (time)
    >>> print(cloud.times[1].astype("datetime64[D]"))
    2024-03-02
    """
    request = Request(columns, time)
    if hasattr(path, "var_names"):
        if transpose:
            raise InputError("AnnData has a cell in each row. To turn it, pass its .T instead.")
        return _checked(_chosen(from_anndata(path, key, time), Request(columns)))
    with reading(path) as file:
        if not transpose:
            return _checked(_read(file, key, header, bin_width, request))
        whole = _read(file, key, header, bin_width, Request())
        turned = PointCloud(whole.points.T, whole.labels, {}, whole.columns, whole.skipped_lines)
        cloud = _chosen(replace(turned, key=whole.key), request)
        return _checked(replace(cloud, left_out=whole.left_out | cloud.left_out))


def _read(
    file: Path, key: str | None, header: bool | None, bin_width: float | None, request: Request
) -> PointCloud:
    suffix = file.suffix.lower()
    if suffix == ".nwb":
        return _chosen(read_nwb(file, key, bin_width), request)
    if bin_width is not None:
        raise InputError("Only NWB files hold spike times, so leave out bin_width (--bin-width).")
    if suffix == ".h5ad":
        return _chosen(read_h5ad(file, key, request.time), Request(request.columns))
    if suffix in ARRAY_SUFFIXES:
        array = read_array(file, key)
        cloud = _chosen(array, request)
        return _hinted(cloud) if array.points.ndim == 2 else cloud
    if suffix in IMAGE_SUFFIXES or file.is_dir():
        if request:
            raise InputError("Images have no columns to choose from. Leave out columns and time.")
        return read_images(file, key)

    # Arrow is imported only for tables.
    from .tables.table import read_table
    from .tables.text import read_text
    from .tables.workbook import WORKBOOK_SUFFIXES, read_sheet

    if suffix in WORKBOOK_SUFFIXES:
        sheet, grid = read_sheet(file, key)
        return _hinted(replace(read_table(grid, request, header), key=sheet))
    refuse_key(key)
    if suffix in (".parquet", ".pq"):
        from .tables.parquet import read_parquet

        return _hinted(read_parquet(file, request))
    data = read_bytes(file)
    if is_matrix_market(data):
        return _hinted(_chosen(read_counts(file, data), request))
    return _hinted(read_text(data, request, header))


def _chosen(cloud: PointCloud, request: Request) -> PointCloud:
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
        times = _dense(points[:, [selection.time]], points.shape[0])[:, 0].astype(float)
        cloud = replace(cloud, times=times)
    first, count = selection.used[0], len(selection.used)
    if selection.used == list(range(first, first + count)):
        points = points[:, first : first + count]
    else:
        limits.VALUES.check(points.shape[0] * count * isinstance(points, np.ndarray))
        points = points[:, selection.used]
    return replace(cloud, points=points, columns=selection.names, left_out=selection.left_out)


def _dense(points: Any, most: int) -> Any:
    """Return a sparse matrix as an array, unless that would have more than `most` entries."""
    is_small = not isinstance(points, np.ndarray) and math.prod(points.shape) <= most
    return points.toarray() if is_small else points


def _hinted(cloud: PointCloud) -> PointCloud:
    rows, columns = cloud.points.shape
    if columns < _FAR_WIDER * rows:
        return cloud
    hint = "there are far more columns than rows: if each column is a point, set transpose"
    return replace(cloud, hint=f"{hint} (--transpose)")


def _checked(cloud: PointCloud) -> PointCloud:
    """Refuse infinities and missing times, and set aside the rows that hold no value."""
    points = _dense(cloud.points, _LARGEST_DENSE)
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
    if cloud.times is not None:
        for row in rows[~empty][~np.isfinite(cloud.times)][:1]:
            raise InputError(f"Row {row} has no time. Fill it in, or remove the row.")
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
        block = _dense(points[start : start + step], step * width)
        if np.isfinite(block).all():
            continue
        for row, column in np.argwhere(np.isinf(block))[:1]:
            name = cloud.columns[column] if cloud.columns else column + 1
            place = start + row + 1 if cloud.rows is None else cloud.rows[start + row]
            raise InputError(
                f"The value at row {place}, column {name} (counting from 1) is "
                "infinite. Correct it, or write NaN for a missing value."
            )
        empty[start : start + step] = np.isnan(block).all(1)
    return empty
