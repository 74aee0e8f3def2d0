"""Recognising an adjacency matrix in a grid, with or without labels."""

import re
from dataclasses import replace

import igraph
import numpy as np
import pyarrow.compute as pc

from ..._errors import InputError
from ..._typing import Array
from ..tables.delimited import commented_names
from ..tables.grid import EMPTY, NUMBER, WORD, Grid, classify, matches
from .build import from_adjacency, node_label

# Source, target, weight and time: a square table no wider than this may still be an edge list.
WIDEST_PLAIN_EDGE_LIST = 4


def read_adjacency(grid: Grid, *, certain: bool) -> igraph.Graph | None:
    """Return the graph of a square table, or None if the grid is not such a table.

    Unless the caller is `certain`, a table small enough to be an edge list must also look like a
    matrix.
    """
    grid, size = _truths_as_numbers(grid), grid.width
    # Titles and headers have words where the entries should be, or nothing.
    entries = grid.kinds[:, 1:]
    is_heading = ((entries == WORD).sum(1) > (entries == NUMBER).sum(1)) | (
        (grid.extents == 1) & (grid.kinds[:, 0] == WORD)
    )
    if len(grid) >= size and _is_corner(grid, len(grid) - size):
        return _labelled(grid, len(grid) - size)
    _check_labelled_shape(grid)
    start = int(is_heading.argmin())
    rows = len(grid) - start
    has_row_labels = (grid.kinds[start:, 0] == WORD).all()
    if rows == size + 1 and _counts(grid.row(start)) and size > 2:
        start, rows = start + 1, size
    if is_heading[start:].any() or rows != size - has_row_labels or rows < 2:
        return None

    body = grid.body(start)
    doubtful = not certain and size <= WIDEST_PLAIN_EDGE_LIST
    if doubtful and (body.kinds[:, size - rows :] != NUMBER).any():
        return None
    matrix = body.numbers(np.arange(size - rows, size))
    if doubtful and not _looks_like_adjacency(matrix):
        return None
    if has_row_labels:
        return from_adjacency(matrix, _distinct(_row_labels(grid, start - 1)))
    names = grid.row(start - 1) if start else commented_names(grid)
    is_header = names and all(names) and (not start or grid.extents[start - 1] == size)
    return from_adjacency(matrix, _distinct(names) if names and is_header else None)


def _truths_as_numbers(grid: Grid) -> Grid:
    """Turn a table of True and False, as a thresholded matrix is saved, into one of 1 and 0."""
    if {cell.lower() for cell in grid.row(len(grid) - 1)[1:]} - {"true", "false"}:
        return grid
    is_true, is_false = (matches(grid.cells, f"(?i){word}") for word in ("true", "false"))
    cells = pc.if_else(is_true, "1", pc.if_else(is_false, "0", grid.cells))
    return replace(grid, cells=cells, kinds=classify(cells).reshape(grid.kinds.shape))


def _column_labels(grid: Grid, row: int) -> list[str]:
    """Return the labels in a header row, which R writes without a corner cell."""
    cells = list(map(node_label, grid.row(row)))
    return cells[1:] if cells[-1] else cells[:-1]


def _row_labels(grid: Grid, header: int) -> list[str]:
    return list(map(node_label, grid.columns([0])[header + 1 :].to_pylist()))


def _is_corner(grid: Grid, row: int) -> bool:
    """Tell whether `row` holds the column labels of a matrix whose rows are labelled too."""
    above, beside = _column_labels(grid, row), _row_labels(grid, row)
    if len(above) < 2 or not all(above) or not all(beside) or len(set(above)) < len(above):
        return False
    if (grid.kinds[row + 1 :, 1:] == WORD).mean() > 0.5:
        return False
    corner_is_entry = grid.kinds[row, 0] == NUMBER and grid.kinds[row, -1] != EMPTY
    if corner_is_entry:
        return False
    unnamed = grid.kinds[row, 0] == EMPTY and grid.width > WIDEST_PLAIN_EDGE_LIST
    return unnamed or _stems(above) == _stems(beside) or set(above) == set(beside)


def _check_labelled_shape(grid: Grid) -> None:
    """Refuse a table with the same words above and beside it, and a further row or column."""
    has_header = grid.kinds[0, 0] == EMPTY and (grid.kinds[0, 1:] == WORD).all()
    if has_header and grid.width > WIDEST_PLAIN_EDGE_LIST:
        above, beside = set(_column_labels(grid, 0)), set(_row_labels(grid, 0))
        if 2 * len(above & beside) > len(above | beside) and above != beside:
            raise InputError(
                f"{min(above ^ beside)!r} labels a row or a column but not both. Remove it, or "
                "give the rows and the columns of the adjacency matrix the same labels."
            )


def _labelled(grid: Grid, header: int) -> igraph.Graph:
    """Read a matrix with labels on both sides. There, a blank cell plainly means no edge."""
    above, beside = _column_labels(grid, header), _distinct(_row_labels(grid, header))
    order = np.arange(1, grid.width)
    if set(above) == set(beside):
        position = dict(zip(above, order, strict=True))
        order = np.array([position[label] for label in beside])
    elif _counts(beside):
        beside = above
    elif _stems(above) != _stems(beside) and not _counts(_stems(above)):
        stray = min(set(beside) - set(above))
        raise InputError(
            f"There is a row {stray!r} but no such column. Give the rows and the columns of an "
            "adjacency matrix the same labels."
        )
    return from_adjacency(grid.body(header + 1).numbers(order, blank="0"), beside)


def _stems(labels: list[str]) -> list[str]:
    """Undo what R and spreadsheets do to column names: 'X1' or 'V1' for '1', 'A.b' for 'a b'."""
    return [re.sub(r"^[xv](?=\d)|\W", "", label.casefold()) for label in labels]


def _counts(labels: list[str]) -> bool:
    return any(labels == [str(first + at) for at in range(len(labels))] for first in (0, 1))


def _distinct(labels: list[str]) -> list[str]:
    seen = set()
    for label in labels:
        if label in seen:
            raise InputError(f"Two nodes are labelled {label!r}. Give each its own label.")
        seen.add(label)
    return labels


def _looks_like_adjacency(matrix: Array) -> bool:
    """Tell a tiny matrix from a list of two to four edges."""
    symmetric, loopless = np.array_equal(matrix, matrix.T), not matrix.diagonal().any()
    unlike_edges = np.isin(matrix, (0, 1)).all() or (matrix[:, :2] % 1).any()
    if unlike_edges or (symmetric and (loopless or len(matrix) > 2)):
        return True
    if loopless:
        raise InputError(
            "This small square table may be an adjacency matrix or an edge list. Label its "
            "columns, or set layout (--layout) to 'matrix' or 'edges'."
        )
    return False
