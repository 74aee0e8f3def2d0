"""The record of what was read from a file of points."""

from dataclasses import dataclass, field

from .._typing import Array
from .source import listing


@dataclass(frozen=True, eq=False, repr=False)
class PointCloud:
    """Points from a file, with an account of what was used.

    Attributes
    ----------
    points : ndarray of shape (N, n)
        One finite point in each row.
    columns : tuple of str, or None
        The names of the n columns, which are "1", "2", ... in a table without a header.
        None for a whole array and for images.
    left_out : dict of str to str
        The other columns, each with the reason why it is no coordinate.
    labels : tuple of str, or None
        The N row labels: a table's column of labels or index, or the names of image files.
    skipped_lines : tuple of int
        The lines above a table's data that were taken for its title or header.
    """

    points: Array
    columns: tuple[str, ...] | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    labels: tuple[str, ...] | None = None
    skipped_lines: tuple[int, ...] = ()

    def __str__(self) -> str:
        text = "{:,} rows, {:,} columns".format(*self.points.shape)
        if self.columns:
            text += f": {listing(self.columns)}"
        if self.left_out:
            reasons = (f"{name} ({reason})" for name, reason in self.left_out.items())
            text += f"; left out: {listing(reasons)}"
        return text

    def __repr__(self) -> str:
        return f"<PointCloud of {self}>"
