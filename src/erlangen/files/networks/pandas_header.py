"""Telling the ``0,1`` that pandas writes above unnamed columns from a first edge 0,1.

That header above a list gives the very bytes of the list with one more edge, so only the other rows
can decide. Lists have habits, such as naming no pair twice. The row is an edge if a habit needs it,
and a header if it alone breaks one. Failing both, it is an edge if the list more likely than not
has that edge, which makes the sum of the two error rates least, and otherwise it is refused.
"""

import warnings

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..._typing import Array
from ..columns import bookkeeping
from ..tables.grid import NUMBER, Grid, matches, to_floats
from .first_edge import FEWEST_TELLING_EDGES, HEADER_CURE, refuse_first_row

# Chance hardly ever puts so many nodes, or so many rows, in an order.
_FIRST_NODES, _FIRST_ROWS = 9, 4
_BY_CHANCE = 0.05  # A habit that random links would show more often than this tells nothing.


def is_pandas_header(grid: Grid, row: int) -> bool:
    """Tell whether a row is ``0,1`` or ``0,1,2`` and no edge, or raise if it could be either."""
    if grid.row(row) != list(map(str, range(grid.width))):
        return False
    below = grid.kinds[row + 1 :, :2]
    if NUMBER not in below:
        return True
    weights = grid.columns([2])[row + 1 :] if grid.width > 2 else None
    is_weighed = weights is not None and len(weights) >= FEWEST_TELLING_EDGES
    if is_weighed and not matches(weights, r"[-+]?\d+").any():
        return True  # The weights are written as floats, or as words.
    if (below != NUMBER).any():
        return False
    edges = to_floats(grid.columns([0, 1])[2 * row :]).reshape(-1, 2)
    if grid.width > 2 and bookkeeping("", edges[:, 0]):
        return False  # The 0 begins an index.
    return _is_stray(grid, row, edges, 1.0 if weights is None else matches(weights, "2").mean())


def _is_stray(grid: Grid, row: int, edges: Array, weight_fits: float) -> bool:
    """Judge the first of `edges`. A share `weight_fits` of the others has its weight."""
    is_long, is_ordered = len(edges) > FEWEST_TELLING_EDGES, _is_ordered(edges)
    habits, habits_without = _strict_habits(edges), _strict_habits(edges[1:])
    breaks_habit = is_long and bool(habits_without - habits)
    # NetworkX, igraph, NumPy and SNAP write spaces or comments, which pandas does not by default.
    is_trusted = grid.comments or (grid.separator == " " and (is_ordered or not is_long))
    if is_trusted and not breaks_habit:
        return False
    is_needed = is_ordered and bool(
        habits - habits_without or _loose_habits(edges) - _loose_habits(edges[1:])
    )
    if is_needed != breaks_habit:
        return breaks_habit
    chance = _chance_of_edge(edges, is_long) if is_ordered else 0.0
    if chance * weight_fits < 1 - chance:
        refuse_first_row(grid, row, "pandas numbers its columns so")
    if chance < 1:
        warnings.warn(
            f"Line {grid.lines[row]} was read as an edge, but pandas numbers its columns so. "
            + HEADER_CURE,
            stacklevel=2,
        )
    return False


def _is_ordered(edges: Array) -> bool:
    """Tell whether a list is sorted or goes on from its first nodes, and so would start low."""
    goes_on = (
        edge.min() <= 2 * at or np.isin(edge, edges[:at]).any()
        for at, edge in enumerate(edges[:_FIRST_ROWS])
    )
    return all(goes_on) or bool((edges[1:] >= edges[:-1]).all(0).any())


def _strict_habits(edges: Array) -> set[str]:
    """Return the habits of a list that one stray edge would hardly be alone in breaking."""
    n, sources, targets = _numbered(edges)
    arcs, mirrored = sources * n + targets, targets * n + sources
    arcs, mirrored, pairs = map(np.sort, (arcs, mirrored, np.minimum(arcs, mirrored)))
    outwards, inwards = np.bincount(sources, minlength=n), np.bincount(targets, minlength=n)
    habits = {
        "no row twice": np.diff(arcs).all(),
        "no pair twice": np.diff(pairs).all(),
        "each pair both ways": np.array_equal(arcs, mirrored),
        "the higher node first": (edges[:, 0] >= edges[:, 1]).all(),
        "one kind of node in each column": not (outwards * inwards).any(),
        "equal degrees": np.ptp(outwards + inwards) == 0,
        "equally many targets": outwards.min() == outwards.max() > 1,
    }
    return {name for name, is_kept in habits.items() if is_kept}


def _loose_habits(edges: Array) -> set[str]:
    """Return the habits of a list that can need an edge, but cannot rule one out."""
    n, *ends = _numbered(edges)
    arcs = sparse.coo_array((np.ones(len(edges)), ends), (n, n))
    habits = {
        "connected": connected_components(arcs, directed=False)[0] == 1,
        "no number unused": n == np.ptp(edges) + 1,
        "numbered as seen": _is_numbered_as_seen(edges),
    }
    return {name for name, is_kept in habits.items() if is_kept}


def _numbered(edges: Array) -> tuple[int, Array, Array]:
    """Return the count of nodes, and the sources and targets as numbers below it."""
    nodes = pa.array(edges.ravel()).dictionary_encode()
    ends = np.asarray(nodes.indices, np.int64)
    return len(nodes.dictionary), ends[::2], ends[1::2]


def _is_numbered_as_seen(edges: Array) -> bool:
    nodes, first_seen = np.unique(edges, return_index=True)
    return bool((nodes[np.argsort(first_seen)] == nodes)[nodes < _FIRST_NODES].all())


def _is_grown(edges: Array) -> bool:
    """Tell whether each of the first nodes is linked to an earlier one, and not by chance."""
    low, high = np.sort(edges).T
    by_chance = np.prod(1 - (1 - _linked_to_next(edges)) ** np.arange(2, _FIRST_NODES))
    return bool(by_chance < _BY_CHANCE and np.isin(range(1, _FIRST_NODES), high[low < high]).all())


def _linked_to_next(edges: Array) -> float:
    """Return the share of nodes that are linked to the one with the next number."""
    low, high = np.sort(edges).T
    return len(np.unique(low[high == low + 1])) / max(len(np.unique(edges)) - 1, 1)


def _chance_of_edge(edges: Array, is_long: bool) -> float:
    """Estimate from the later rows of an ordered list the chance that it begins with 0,1."""
    rest = edges[1:]
    if rest[0].tolist() == [0, 1]:
        return (rest[1:] == rest[:-1]).all(1).sum() / len(rest)
    if is_long and 0 not in rest:  # The nodes are numbered from 1, unless they form a chain.
        return float(_linked_to_next(rest) == 1 and len(rest) < len(np.unique(rest)))
    if _is_numbered_as_seen(edges):
        return 1.0
    if _is_grown(edges):
        return 1 - _BY_CHANCE
    # Nodes 0 and 1 are linked as other consecutive nodes are, or as each is to the other's friends.
    first, second = (np.unique(rest[rest[:, ::-1] == node]) for node in (0, 1))
    shared = np.isin(first, second).sum() / (min(len(first), len(second)) + 2)
    return max(_linked_to_next(rest), shared)
