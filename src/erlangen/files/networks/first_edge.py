"""Telling whether the first row of an edge list without column names is an edge at all."""

from typing import NoReturn

import numpy as np

from ..._typing import Array
from ..tables.grid import WORD, Grid

# A list with fewer edges than this shows no habit that one row could break.
FEWEST_TELLING_EDGES = 10
# Where a smaller share of the edges stands alone, one that comes first is more likely a header.
_RARE = 0.2
HEADER_CURE = "Set header=True to skip the line, or False to keep it (--header or --no-header)."


def check_first_edge(body: Grid, edges: Array) -> None:
    """Refuse a first row that could as well be a header of words, or a count of the rest."""
    degrees, cells = np.bincount(edges.ravel()), body.row(0)
    if (body.kinds[0] == WORD).all() and (degrees[edges[0]] == 1).all():
        if len(edges) > 2 and (degrees[edges[1:]] == 1).all(1).mean() < _RARE:
            refuse_first_row(body, 0, "neither node occurs again")
    elif len(body) > FEWEST_TELLING_EDGES and cells[1] == str(len(body) - 1):
        has_room = cells[0].isdecimal() and len(degrees) - 2 <= float(cells[0])
        if has_room and body.extents[0] == 2 and degrees[edges[0, 1]] == 1:
            refuse_first_row(body, 0, "it could count the nodes and edges")


def refuse_first_row(grid: Grid, row: int, doubt: str) -> NoReturn:
    """Raise an `InputError` that gives the cause of a doubt and its cure."""
    grid.refuse(row, 0, f"may begin a header or an edge, as {doubt}. {HEADER_CURE}")
