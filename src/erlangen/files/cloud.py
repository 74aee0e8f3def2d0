"""The record of what was read from a file of points."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._typing import Array
from .source import listing


@dataclass(frozen=True, eq=False, repr=False)
class PointCloud:
    """Points from a file, with an account of what was used. NumPy reads it as its `points`.

    Attributes
    ----------
    points : ndarray or scipy.sparse.csr_array of shape (N, n)
        One point in each row, with NaN for a missing value. A matrix that is stored sparse stays
        so if it has more than 20 million entries, zeros included.
    columns : tuple of str, or None
        The names of the n columns, which are "1", "2", ... in a table without a header.
        None for a whole array and for images.
    left_out : dict of str to str
        The other columns, each with the reason why it is no coordinate.
    labels : tuple of str, or None
        The N row labels: a table's column of labels or index, cells, or the names of image files.
    skipped_lines : tuple of int
        The lines above a table's data that were taken for its title or header.
    times : ndarray of shape (N,), or None
        Floats or ``datetime64``, from the column chosen as `time` or from an NWB file.
    rows : ndarray of shape (N,), or None
        Where each point stands in the file, counting from 1: its line in text, its row in a sheet
        or an array. None if no empty row was skipped, so that the points line up with the file.
    empty_rows : tuple of int
        The rows that were skipped since they hold no coordinate at all, counted as `rows` are.
    key : str or None
        The array or sheet that was read, in a file that names its parts.
    hint : str
        Advice on a matrix that looks transposed, or "".

    Examples
    --------
    >>> print(PointCloud(np.zeros((3, 2)), columns=("x", "y"), left_out={"cell": "text"}))
    3 rows, 2 columns: x, y; left out: cell (text)
    """

    points: Any
    columns: tuple[str, ...] | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    labels: tuple[str, ...] | None = None
    skipped_lines: tuple[int, ...] = ()
    times: Array | None = None
    rows: Array | None = None
    empty_rows: tuple[int, ...] = ()
    key: str | None = None
    hint: str = ""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        points = self.points if isinstance(self.points, np.ndarray) else self.points.toarray()
        return np.array(points, dtype, copy=copy)

    def __str__(self) -> str:
        count, width = self.points.shape
        text = f"{count:,} rows, {width:,} {'column' if width == 1 else 'columns'}"
        if self.key is not None:
            text += f" from {self.key!r}"
        if self.columns:
            text += f": {listing(self.columns)}"
        if self.left_out:
            reasons = (f"{name} ({reason})" for name, reason in self.left_out.items())
            text += f"; left out: {listing(reasons)}"
        if self.empty_rows:
            count, places = len(self.empty_rows), listing(map(str, self.empty_rows))
            text += f"; empty rows skipped: {count:,} (at {places})"
        return f"{text}; {self.hint}" if self.hint else text

    def __repr__(self) -> str:
        return f"<PointCloud of {self}>"
