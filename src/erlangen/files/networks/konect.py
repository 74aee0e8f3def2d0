"""Reading KONECT's edge lists, whose first line says what the third column means."""

import re

import igraph
import numpy as np

from ..._typing import Array
from ..tables.delimited import read_delimited
from ..tables.grid import Grid
from ..tables.lines import Lines
from .build import build_graph
from .nodes import check_nodes, check_width, number_nodes

_DECLARATION = re.compile(rb"(?i)\s*%\s*(sym|asym|bip)\b[ \t]*(\w*)")
_WEIGHT, _TIME = 2, 3  # Both columns are optional, and may be so line by line.


def is_konect(head: bytes) -> bool:
    """Tell whether a file starts with KONECT's line, such as ``% asym posweighted``."""
    return bool(_DECLARATION.match(head))


def read_konect(data: bytes) -> igraph.Graph:
    """Return the network; one that changes, as it is after the last event."""
    declaration = _DECLARATION.match(data)
    assert declaration is not None
    shape, kind = (word.decode().lower() for word in declaration.groups())
    grid = read_delimited(Lines.of(data), ragged=True)
    check_width(grid)
    check_nodes(grid, [0, 1])
    labels, edges = number_nodes(grid.columns([0, 1]), bipartite=shape == "bip")
    directed = shape == "asym"
    values = grid.numbers([_WEIGHT], blank="1")[:, 0] if grid.width > _WEIGHT else None
    if kind == "dynamic" and values is not None:
        pairs = edges if directed else np.sort(edges, axis=1)
        edges, values = edges[_present(grid, pairs, values)], None
    # On a scale of ratings, zero is a mark like any other, but a weight of zero means no link.
    is_rating = kind in ("weighted", "multiweighted") and values is not None
    weights = None if values is None or (is_rating and not values.all()) else values
    graph = build_graph(labels, edges[:, 0], edges[:, 1], weights, directed=directed)
    if is_rating and values is not None:
        graph.es["rating"] = values.tolist()
    return graph


def _present(grid: Grid, pairs: Array, events: Array) -> Array:
    """Return the rows that add a link (+1) and are the last event for their pair of nodes."""
    times = grid.numbers([_TIME])[:, 0] if grid.width > _TIME else np.zeros(len(grid))
    order = np.lexsort((times, *pairs.T))
    is_last = np.append((pairs[order[1:]] != pairs[order[:-1]]).any(1), True)
    return np.sort(order[is_last & (events[order] > 0)])
