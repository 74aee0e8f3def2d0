"""Embed a spanning tree by Sarkar's construction (2011), which suits graphs with few cycles.

Each node spreads its links evenly around itself. If links are long enough, the bisector of each
separates the two sides of the tree, and greedy routing never fails.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from ..._typing import Array
from ...hyperbolic.geometry import origin_image, rotation, translation
from ..graph import adjacency_matrix, edge_list
from .radii import MAX_RADIUS

# Added to the least length that routing needs, so that neighbours are also the nearest nodes.
_SPARE_LENGTH = 2.0


def tree_layout(adjacency: sparse.csr_array) -> tuple[Array, Array]:
    """Return polar coordinates for a breadth-first forest from each component's largest hub."""
    n = adjacency.shape[0]
    by_degree = np.argsort(-np.diff(adjacency.indptr), kind="stable")
    component = connected_components(adjacency, directed=False)[1]
    hubs = by_degree[np.unique(component[by_degree], return_index=True)[1]]
    # An extra node, at the origin, joins the forest into one tree.
    edges = np.vstack([edge_list(adjacency), np.column_stack([hubs, np.full(hubs.size, n)])])
    parent = breadth_first_order(adjacency_matrix(n + 1, edges), n)[1]
    parent[n] = n
    links = np.bincount(parent) + (np.arange(n + 1) < n)
    links[n] -= 1
    siblings = np.argsort(parent, kind="stable")
    rank = np.argsort(siblings) - np.searchsorted(parent[siblings], parent)
    turn = 2 * np.pi * (rank + 1) / links[parent] - np.pi

    # The bisector of a link this long stays within the link's share of the full turn.
    needed = -2 * np.log(np.tan(np.pi / (2 * np.maximum(links, 2))))
    least = np.maximum(needed, needed[parent])
    real = parent < n if hubs.size == 1 else np.arange(n + 1) < n
    # Deep trees give up their spare length first, and then shrink, to stay within the disc.
    least_depth, hops = (_accumulate(np.add, x * real, parent)[:n] for x in (least, 1.0))
    room = np.min((MAX_RADIUS - least_depth) / np.maximum(hops, 1))
    length = real * (least + np.clip(room, MAX_RADIUS / 4 / hops.max(), _SPARE_LENGTH))
    length *= min(1, MAX_RADIUS / _accumulate(np.add, length, parent).max())

    steps = rotation(turn) @ translation(length, 0.0)
    steps[n] = np.eye(2)
    return origin_image(_accumulate(np.matmul, steps, parent)[:n])


def _accumulate(combine: np.ufunc, values: Array, parent: Array) -> Array:
    """Combine `values` along the path from the root to each node, by pointer doubling.

    The root is its own parent, and its value is the identity of `combine`.
    """
    while (parent != parent[parent]).any():
        values, parent = combine(values[parent], values), parent[parent]
    return values
