"""Writing coordinates as CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._errors import InputError
from .._output import atomic_write
from .._typing import Array
from .source import PathLike

# Spreadsheets evaluate a cell that starts with one of these signs, unless it is just a number.
_FORMULA = re.compile(r"(?![-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\Z)(\s*[-+=@]|[\t\r\n])")


def write_coordinates(
    path: PathLike,
    coordinates: ArrayLike,
    names: Sequence[str],
    *,
    labels: Sequence[object] | None = None,
    label_name: str = "label",
    rows: ArrayLike | None = None,
) -> None:
    """Write one row of coordinates for each point or node, atomically, as UTF-8 CSV.

    Numbers keep all their digits. A label or name that a spreadsheet would run as a formula gets
    an apostrophe in front, which keeps it text.

    Parameters
    ----------
    path : path-like
        The file to create or replace.
    coordinates : array_like of shape (N, d)
        The numbers.
    names : sequence of str
        The d column names.
    labels : sequence, optional
        The N row labels, which go in the first column.
    label_name : str, default "label"
        The name of that column.
    rows : array_like of N ints, optional
        Where each point stood in its file, as in `PointCloud.rows`, for a column ``row``.

    Raises
    ------
    InputError
        If the shapes disagree or the file cannot be written.

    Examples
    --------
    >>> from pathlib import Path
    >>> write_coordinates("angles.csv", [[0.5], [1.25]], ["angle"], rows=[2, 4])
    >>> Path("angles.csv").read_text().split()
    ['row,angle', '2,0.5', '4,1.25']
    """
    values = np.asarray(coordinates, dtype=float)
    leading = []
    if labels is not None:
        leading.append((label_name, np.fromiter(labels, dtype=object)))
    if rows is not None:
        leading.append(("row", np.ravel(rows)))
    if values.shape[1:] != (len(names),) or any(len(cells) != len(values) for _, cells in leading):
        raise InputError(
            f"The coordinates have shape {values.shape}. Give a matrix, with one name for each "
            "column and one label for each row."
        )
    write_table(path, [*leading, *zip(names, values.T, strict=True)])


def write_table(path: PathLike, columns: Sequence[tuple[str, Array]]) -> None:
    """Write named columns of one length: objects as text, and NaN as an empty cell."""
    import pyarrow as pa
    import pyarrow.csv

    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(_as_text(name) for name, _ in columns)
    arrays = [
        pa.array(cells if cells.dtype.kind in "iuf" else map(_as_text, cells), from_pandas=True)
        for _, cells in columns
    ]
    with atomic_write(path) as file:
        file.write(header.getvalue().encode())
        # Arrow quotes all text, which keeps a label whole where a spreadsheet splits at semicolons.
        table = pa.table(arrays, names=[""] * len(arrays))
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False))


def _as_text(label: object) -> str:
    # File names, which label images, need not be valid Unicode.
    text = str(label).encode(errors="backslashreplace").decode()
    return f"'{text}" if _FORMULA.match(text) else text
