"""Reading a point cloud from any supported file."""

import re
import warnings
from dataclasses import replace
from pathlib import Path

from .._errors import InputError
from .._typing import Array
from . import limits
from .arrays.formats import ARRAY_SUFFIXES, read_array
from .arrays.h5ad import from_anndata, read_h5ad
from .arrays.images import IMAGE_SUFFIXES, read_images
from .arrays.matrix_market import is_matrix_market, read_counts
from .arrays.nwb import read_nwb
from .cloud import PointCloud
from .columns import Column, Columns, Request
from .matrix import densified, take_columns, with_hint, without_empty_rows
from .source import PathLike, read_bytes, reading, refuse_key

_MESH_SUFFIXES = frozenset({".obj", ".off", ".ply"})
_MESH_LINE = re.compile(rb"(?m)^(ply|[A-Z]*OFF|f|v[nt])\s")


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
    return densified(cloud.points, limits.VALUES.most)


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
        return without_empty_rows(take_columns(from_anndata(path, key, time), Request(columns)))
    with reading(path) as file:
        if not transpose:
            return without_empty_rows(_read(file, key, header, bin_width, request))
        whole = _read(file, key, header, bin_width, Request())
        turned = PointCloud(whole.points.T, whole.labels, {}, whole.columns, whole.skipped_lines)
        cloud = take_columns(replace(turned, key=whole.key), request)
        return without_empty_rows(replace(cloud, left_out=whole.left_out | cloud.left_out))


def _read(
    file: Path, key: str | None, header: bool | None, bin_width: float | None, request: Request
) -> PointCloud:
    suffix = file.suffix.lower()
    if suffix == ".nwb":
        return take_columns(read_nwb(file, key, bin_width), request)
    if bin_width is not None:
        raise InputError("Only NWB files hold spike times, so leave out bin_width (--bin-width).")
    if suffix == ".h5ad":
        return take_columns(read_h5ad(file, key, request.time), Request(request.columns))
    if suffix in ARRAY_SUFFIXES:
        array = read_array(file, key)
        cloud = take_columns(array, request)
        return with_hint(cloud) if array.points.ndim == 2 else cloud
    if suffix in IMAGE_SUFFIXES or file.is_dir():
        if request:
            raise InputError("Images have no columns to choose from. Leave out columns and time.")
        return read_images(file, key)

    # Arrow is imported only for tables.
    from .tables.parquet import PARQUET_SUFFIXES, read_parquet
    from .tables.table import read_table
    from .tables.text import read_text
    from .tables.workbook import WORKBOOK_SUFFIXES, read_sheet

    if suffix in WORKBOOK_SUFFIXES:
        sheet, grid = read_sheet(file, key)
        return with_hint(replace(read_table(grid, request, header), key=sheet))
    refuse_key(key)
    if suffix in PARQUET_SUFFIXES:
        return with_hint(read_parquet(file, request))
    data = read_bytes(file)
    if suffix in _MESH_SUFFIXES and _MESH_LINE.search(data):
        raise InputError(
            "This is a mesh, whose counts, faces and normals are no points. Save its vertices "
            "alone, as a table or a .npy file."
        )
    if is_matrix_market(data):
        return with_hint(take_columns(read_counts(file, data), request))
    return with_hint(read_text(data, request, header))
