"""Telling whether the first row of an edge list without column names is an edge at all."""

import warnings

import numpy as np

from ..._typing import Array
from ..tables.grid import NUMBER, WORD, Grid, matches, to_floats

# A list with fewer edges than this shows no habit that one row could break.
FEWEST_TELLING_EDGES = 10
# Where a smaller share of the edges stands alone, one that comes first is more likely a header.
_RARE = 0.2
_UNLIKELY = 0.05  # A first edge 0,1 with a smaller chance than this is refused.
_FIRST_NODES = 10  # Random numbering hardly ever puts so many nodes in the order of growth.
_CURE = "Name the columns 'source' and 'target', or set header (--header or --no-header)."


def is_pandas_header(grid: Grid, row: int) -> bool:
    """Tell whether a row is surely the ``0,1`` or ``0,1,2`` that pandas puts above columns."""
    if not _counts_columns(grid, row):
        return False
    below = grid.kinds[row + 1 :]
    if NUMBER not in below[:, :2]:
        return True
    if len(below) < FEWEST_TELLING_EDGES or (below[:, :2] != NUMBER).any():
        return False
    if grid.width > 2 and not matches(grid.columns([2])[row + 1 :], r"[-+]?\d+").any():
        return True  # The weights are written as floats, or as words.
    if grid.separator == " " or grid.comments:
        return False
    # A list that repeats no other edge has no reason to repeat this one.
    pairs = to_floats(grid.columns([0, 1])[2 * (row + 1) :]).view(complex)
    return 1j in pairs and len(np.unique(pairs)) == len(pairs)


def check_first_edge(body: Grid, ends: list[int], edges: Array) -> None:
    """Refuse a first row that could as well be a header, of words or of numbers."""
    degrees, cells = np.bincount(edges.ravel()), body.row(0)
    alone, is_long = (degrees[edges] == 1).all(1), len(body) > FEWEST_TELLING_EDGES

    def refuse(doubt: str) -> None:
        body.refuse(0, ends[0], f"may begin a header or an edge, as {doubt}. {_CURE}")

    if (body.kinds[0] == WORD).all():
        if alone[0] and len(alone) > 2 and alone[1:].mean() < _RARE:
            refuse("neither node occurs again")
    elif _counts_columns(body, 0) and ends == [0, 1]:
        if body.separator == " " or body.comments:  # NumPy, NetworkX and SNAP write so, not pandas.
            return
        if is_long and _chance_of_edge(body) < _UNLIKELY:
            refuse("pandas numbers its columns so")
        warnings.warn(
            f"Line {body.lines[0]} was read as an edge, but pandas numbers its columns so. {_CURE}",
            stacklevel=2,
        )
    elif is_long and body.extents[0] == 2 and cells[1] == str(len(body) - 1):
        has_room = cells[0].isdecimal() and len(degrees) - 2 <= float(cells[0])
        if has_room and degrees[edges[0, 1]] == 1:
            refuse("it could count the nodes and edges")


def _counts_columns(grid: Grid, row: int) -> bool:
    return row + 1 < len(grid) and grid.row(row) == list(map(str, range(grid.width)))


def _chance_of_edge(body: Grid) -> float:
    """Estimate from its later rows the chance that a list would begin with the edge 0,1.

    Nothing surer can be had: pandas' header above a list gives the very bytes of that list with
    one more edge.
    """
    if (body.kinds[:, :2] != NUMBER).any():
        return 0.0
    if body.width > 2 and not matches(body.columns([2])[1:], "2").any():
        return 0.0
    nodes = to_floats(body.columns([0, 1]))
    low, high = np.sort(nodes[2:].reshape(-1, 2), axis=1).T
    # The nodes are numbered from 1, or the list does not start at its lowest nodes.
    if 0 not in low or low[0] > 2:
        return 0.0
    # Nodes that are numbered as they first appear, or as they join the network, begin with 0,1.
    labels, first_seen = np.unique(nodes, return_index=True)
    as_seen = np.array_equal(nodes[np.sort(first_seen)[:_FIRST_NODES]], labels[:_FIRST_NODES])
    as_joined = np.isin(labels[2:_FIRST_NODES], high[low < high]).all()
    if as_seen or as_joined:
        return 1.0
    # Otherwise 0 and 1 are as likely to be linked as any two nodes with consecutive numbers.
    return len(np.unique(low[high == low + 1])) / len(labels)
