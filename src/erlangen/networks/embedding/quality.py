"""How well coordinates describe a graph: on the links that were seen, and on hidden ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from ..._jit import compiled
from ..._typing import Array
from ...hyperbolic.geometry import distance
from ...hyperbolic.haversine import haversine, haversine_factors
from ..graph import adjacency_matrix, edge_list

# A tenth of the links are hidden, and ranked among this many random unlinked pairs.
_HIDDEN_SHARE, _UNLINKED_PAIRS = 0.1, 100_000
# An area under the curve from fewer links than this is mostly chance.
_LEAST_HIDDEN = 5


@dataclass(frozen=True)
class Quality:
    """Scores of an embedding, each from 0 to 1.

    The first two are on the observed links, which a layout can fit better than the truth does.

    Attributes
    ----------
    mean_average_precision : float
        For each node, rank all others by distance and average the precision at its neighbours;
        then average over the nodes that have neighbours.
    greedy_routing : float
        The share of connected pairs for which a message arrives, if each node passes it to the
        neighbour nearest to its target and it is lost on returning to a node.
    n_targets : int
        The number of nodes that those averages are over.
    hidden_link_auc : float or None
        Hide a tenth of the links and embed the rest: the chance that a hidden link is shorter than
        a random unlinked pair. None if fewer than five links can be spared, or no pair is unlinked.
    """

    mean_average_precision: float
    greedy_routing: float
    n_targets: int
    hidden_link_auc: float | None = None


def measure(
    adjacency: sparse.csr_array, r: Array, theta: Array, count: int | None, rng: np.random.Generator
) -> Quality:
    """Score coordinates on the observed links, at up to `count` random nodes that have some."""
    targets = rng.permutation(np.flatnonzero(np.diff(adjacency.indptr)))[:count]
    labels = connected_components(adjacency, directed=False)[1]
    pairs = (np.bincount(labels)[labels[targets]] - 1).sum()
    precision, arrivals = _score(
        adjacency.indptr, adjacency.indices, haversine_factors(r, theta), targets
    )
    return Quality(precision / targets.size, float(arrivals / pairs), targets.size)


def hide_links(adjacency: sparse.csr_array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Split the edges into those kept and a random tenth, whose loss cuts no component."""
    edges = rng.permutation(edge_list(adjacency))
    numbered = sparse.csr_array((np.arange(1.0, len(edges) + 1), edges.T), adjacency.shape)
    spare = np.delete(np.arange(len(edges)), minimum_spanning_tree(numbered).data.astype(int) - 1)
    hidden = rng.permutation(spare)[: int(_HIDDEN_SHARE * len(edges))]
    return np.delete(edges, hidden, axis=0), edges[hidden]


def hidden_link_auc(
    adjacency: sparse.csr_array,
    place: Callable[[sparse.csr_array], tuple[Array, Array]],
    rng: np.random.Generator,
) -> float | None:
    """Return `Quality.hidden_link_auc` for the method that `place` carries out."""
    kept, hidden = hide_links(adjacency, rng)
    u, v = rng.choice(np.flatnonzero(np.diff(adjacency.indptr)), (2, _UNLINKED_PAIRS))
    unlinked = (u != v) & (adjacency[u, v] == 0)
    if len(hidden) < _LEAST_HIDDEN or not unlinked.any():
        return None
    r, theta = place(adjacency_matrix(adjacency.shape[0], kept))
    links, others = (
        np.sort(distance(r[a], theta[a], r[b], theta[b]))
        for a, b in (hidden.T, (u[unlinked], v[unlinked]))
    )
    shorter = np.searchsorted(others, links) + np.searchsorted(others, links, side="right")
    return float(1 - shorter.mean() / (2 * others.size))


@compiled
def route(
    indptr: Array,
    indices: Array,
    points: Array,
    target: int,
    haversines: Array,
    hop: Array,
    end: Array,
) -> None:
    """Route greedily from every node to `target`.

    `points` holds `haversine_factors`. This fills `haversines` with those to the target, `hop` with
    each node's next node, and `end` with the node where each message ends: the target, or the
    nearest node of the loop that it falls into.
    """
    n = haversines.size
    for i in range(n):
        haversines[i] = haversine(points, i, points, target)
    haversines[target] = -1.0
    for i in range(n):
        best, least = i, math.inf
        # Unsigned indices spare the hot loop a check for negative ones.
        for k in range(np.uint32(indptr[i]), np.uint32(indptr[i + 1])):
            j = np.uint32(indices[k])
            if haversines[j] < least:
                best, least = int(j), haversines[j]
        hop[i], end[i] = best, -1
    end[target] = target
    for i in range(n):
        # Every loop has two nodes: in a longer one, a node would have preferred its predecessor.
        last = i
        while end[last] < 0 and not (
            hop[hop[last]] == last and haversines[last] <= haversines[hop[last]]
        ):
            last = hop[last]
        if end[last] < 0:
            end[last] = last
        while end[i] < 0:
            end[i], i = end[last], hop[i]


@compiled
def _score(indptr: Array, indices: Array, points: Array, targets: Array) -> tuple[float, int]:
    n = indptr.size - 1
    haversines, hop, end = np.empty(n), np.empty(n, np.int64), np.empty(n, np.int64)
    precision, arrivals = 0.0, 0
    for target in targets:
        route(indptr, indices, points, target, haversines, hop, end)
        near = np.sort(haversines[indices[indptr[target] : indptr[target + 1]]])
        between = np.zeros(near.size, np.int64)
        for i in range(n):
            if i != target:
                arrivals += end[i] == target
                if haversines[i] <= near[-1]:
                    between[np.searchsorted(near, haversines[i])] += 1
        rank = 0
        for k in range(near.size):
            rank += between[k]
            precision += np.searchsorted(near, near[k], side="right") / rank / near.size
    return precision, arrivals
