"""Finding where the edges of a list start, and the names of its columns."""

import re

import numpy as np
import pyarrow.compute as pc

from ..tables.delimited import commented_names
from ..tables.grid import NUMBER, WORD, Grid, matches
from .edge_columns import named_ends, plain_names
from .pandas_header import is_pandas_header

_HEAD_ROWS = 50  # Titles and the header are looked for this far down.
_TWINS = re.compile(r"(\D{2,})(?:0\n\1[1]|1\n\1[2]|a\n\1b)", re.IGNORECASE)  # 'gene1' and 'gene2'


def has_named_ends(grid: Grid) -> bool:
    """Tell whether a header near the top names a source and a target column."""
    rows = np.flatnonzero((grid.kinds[:_HEAD_ROWS] == WORD).sum(1) > 1)
    return any(named_ends(plain_names(grid.row(row))) for row in rows.tolist())


def find_edges(grid: Grid, header: bool | None) -> tuple[int, list[str]]:
    """Return the first row of edges, and the column names or [].

    A row is a title or a header only if its words are no nodes, so do not come up again, and if it
    is unlike an edge: too short, too long, or with words where the others have numbers.
    """
    nodes = _recurring_words(grid)
    later = grid.kinds[max(1, len(grid) // 2) :]
    numeric = (later == NUMBER).any(0) & (later != WORD).all(0)

    start, names = 0, []
    for row, kinds in enumerate(grid.kinds[:_HEAD_ROWS]):
        cells, extent = grid.row(row), grid.extents[row]
        fits = 2 <= extent <= grid.width
        if header is not False and fits and named_ends(plain_names(cells)):
            return row + 1, _aligned(grid, row)
        if nodes & set(cells[:2]) or WORD not in kinds:
            break
        # A full row with a numbered node is an edge, even if another of its cells is bad.
        is_edge = extent == grid.width and NUMBER in kinds[:2]
        if row == start and not is_edge and (not fits or WORD in kinds[numeric]):
            if header is False and extent == grid.width:
                break
            start = row + 1
            aligned = _aligned(grid, row)
            if fits and NUMBER not in kinds and (aligned[-1] or grid.separator != " "):
                names = aligned
    if not names and start < len(grid):
        if header or (header is None and _numbers_columns(grid, start)):
            return start + 1, _aligned(grid, start)
        commented = commented_names(grid) or []
        return start, commented if named_ends(plain_names(commented)) else []
    return start, names


def _aligned(grid: Grid, row: int) -> list[str]:
    """Return a header's names above their columns. R writes none above its distinct row names."""
    cells, below = grid.row(row), grid.columns([0])[row + 1 :]
    is_short = 2 <= grid.lengths[row] == grid.extents[row] == grid.width - 1
    return ["", *cells[:-1]] if is_short and len(below.unique()) == len(below) else cells


def _recurring_words(grid: Grid) -> set[str]:
    """Return the words at the top of the first two columns that occur there more than once."""
    pairs = grid.columns([0, 1])
    words = pairs[: 2 * _HEAD_ROWS].filter(grid.kinds[:_HEAD_ROWS, :2].ravel() == WORD)
    counts = pairs.filter(pc.is_in(pairs, words)).value_counts().to_pylist()
    return {each["values"] for each in counts if each["counts"] > 1}


def _numbers_columns(grid: Grid, row: int) -> bool:
    """Tell whether a row is pandas' header of numbers, or a pair such as 'gene1' and 'gene2'."""
    cells, below = grid.row(row), grid.columns([0, 1])[2 * (row + 1) :]
    if not len(below):
        return False
    if not cells[0] and 2 < grid.width == grid.extents[row]:
        # The corner above an index, or above the two levels of one.
        return not cells[1] or bool(matches(below[::2], r"\d+").all())
    if is_pandas_header(grid, row):
        return True
    twins = _TWINS.fullmatch("\n".join(cells[:2]))
    return bool(twins and not pc.any(pc.starts_with(below, twins[1])).as_py())
