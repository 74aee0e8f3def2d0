"""Cut a graph into random disjoint blocks of nodes, and describe each block.

Cycles are counted with each node discounted by the square root of its degree. Raw counts are ruled
by whichever hub falls in the block, and say little about the rest of the graph.
"""

import numpy as np
from scipy import sparse

from ..._jit import compiled
from ..._typing import Array
from ...hyperbolic.special import spherical_function
from ..graph import adjacency_matrix, edge_list

# Pairs farther apart than this, or not connected, count as one hop more.
_MOST_HOPS = 4
# Such capped hop counts carry no more detail than three frequencies hold.
_FREQUENCIES = (0.0, 1.0, 2.0)
_PHI = spherical_function(np.array(_FREQUENCIES)[:, None], np.arange(1, _MOST_HOPS + 2))
# One machine word holds a breadth-first search from this many nodes of each block.
_SOURCES = 64

STRUCTURE = (
    "degree spread",
    "degree inequality",
    "triangle closure",
    "mean clustering",
    "4-cycle closure",
)
GEOMETRY = tuple(f"power spectrum at t = {t:g}" for t in _FREQUENCIES)
NAMES = ("density", *STRUCTURE, *GEOMETRY)

# The columns of a block's raw sums. The last is the first of `_MOST_HOPS`.
_LINKS, _DEGREES, _SQUARED, _LOGS, _TRIANGLES, _WEDGES = range(6)
_CLUSTERING, _CENTRES, _SQUARES, _WALKS, _REACHED = range(6, 11)


def ranked_edges(adjacency: sparse.csr_array) -> Array:
    """Return the edges, sorted, after numbering the nodes by rising degree."""
    rank = np.argsort(np.argsort(np.diff(adjacency.indptr), kind="stable"))
    return edge_list(adjacency_matrix(rank.size, rank[edge_list(adjacency)])).astype(np.uint32)


def block_features(
    edges: Array, n: int, shape: tuple[int, int, int], keep: float, rng: np.random.Generator
) -> Array:
    """Return the features in `NAMES`, shape (shuffles, blocks, features), of induced subgraphs.

    Parameters
    ----------
    edges : ndarray, shape (m, 2)
        From `ranked_edges`.
    n : int
        The number of nodes.
    shape : tuple
        The numbers of shuffles, of disjoint blocks in each, and of nodes in a block.
    keep : float
        The probability that an edge is kept. "density" alone is measured before this thinning.
    rng : Generator
        It is consumed in the same way for any `keep`.
    """
    size, sources = shape[2], min(shape[2], _SOURCES)
    sums = np.moveaxis(_block_sums(edges, n, *shape, float(keep), rng), -1, 0)
    mean = sums[_DEGREES] / size
    within = (sums[_REACHED:] - sources) / (sources * (size - 1))
    features = [
        sums[_LINKS] / (size * (size - 1) / 2),
        _ratio(np.sqrt(np.maximum(sums[_SQUARED] / size - mean**2, 0)), mean),
        np.log1p(mean) - sums[_LOGS] / size,
        _ratio(sums[_TRIANGLES], sums[_WEDGES]),
        _ratio(sums[_CLUSTERING], sums[_CENTRES]),
        _ratio(4 * sums[_SQUARES], sums[_WALKS]),
        # The mean of phi_t over pairs is the power spectrum of nodes placed at their hop distances.
        *np.tensordot(_PHI, np.diff(within, axis=0, prepend=0, append=1), axes=1),
    ]
    return np.stack(features, axis=-1)


def _ratio(top: Array, bottom: Array) -> Array:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)


@compiled
def _block_sums(
    edges: Array,
    n: int,
    shuffles: int,
    blocks: int,
    size: int,
    keep: float,
    rng: np.random.Generator,
) -> Array:
    """Return the raw sums of each block. All blocks of a shuffle are handled as one graph."""
    sums = np.zeros((shuffles, blocks, _REACHED + _MOST_HOPS))
    order, inner = np.arange(n), np.empty((len(edges) + 1, 2), np.uint32)
    for shuffle in range(shuffles):
        total, block = sums[shuffle], -1 - np.arange(n)
        for k in range(blocks * size):
            pick = k + int(rng.random() * (n - k))
            order[k], order[pick] = order[pick], order[k]
            block[order[k]] = k // size
        found = kept = 0
        for k in range(len(edges)):
            inner[found, 0], inner[found, 1] = edges[k, 0], edges[k, 1]
            found += block[edges[k, 0]] == block[edges[k, 1]]
        for k in range(found):
            total[block[inner[k, 0]], _LINKS] += 1
            inner[kept, 0], inner[kept, 1] = inner[k, 0], inner[k, 1]
            kept += rng.random() < keep
        _add_structure(inner[:kept], block, total)
        _add_reach(inner[:kept], order, size, total)
    return sums


@compiled
def _add_structure(edges: Array, block: Array, total: Array) -> None:
    """Add the sums over degrees, wedges, triangles and 4-cycles to each block's row of `total`."""
    n = block.size
    degree, start = np.zeros(n, np.int64), np.zeros(n + 1, np.int64)
    for k in range(len(edges)):
        degree[edges[k, 0]] += 1
        degree[edges[k, 1]] += 1
    weight, around, squared = np.empty(n), np.zeros(n), np.zeros(n)
    for i in range(n):
        start[i], weight[i] = start[i - 1] + degree[i], 1 / np.sqrt(max(degree[i], 1))
    # Filled from the back, so that each list of neighbours is sorted.
    indices, start[n] = np.empty(2 * len(edges), np.uint32), 2 * len(edges)
    for k in range(len(edges) - 1, -1, -1):
        for u, v in ((edges[k, 0], edges[k, 1]), (edges[k, 1], edges[k, 0])):
            start[u] -= 1
            indices[start[u]] = v
            around[u] += weight[v]
            squared[u] += weight[v] ** 2
    for k in range(len(edges)):
        u, v = edges[k, 0], edges[k, 1]
        ends = (around[u] - weight[v]) * (around[v] - weight[u])
        total[block[u], _WALKS] += weight[u] * weight[v] * ends * (min(degree[u], degree[v]) > 1)
    triangles, squares = _short_cycles(start, indices, weight)
    for i in range(n):
        b = block[i]
        if degree[i] > 0:
            total[b, _DEGREES] += degree[i]
            total[b, _SQUARED] += degree[i] ** 2
            total[b, _LOGS] += np.log(1.0 + degree[i])
        if degree[i] > 1:
            wedges = weight[i] * (around[i] ** 2 - squared[i]) / 2
            total[b, _TRIANGLES] += triangles[i]
            total[b, _WEDGES] += wedges
            total[b, _CLUSTERING] += triangles[i] / wedges
            total[b, _CENTRES] += 1
            total[b, _SQUARES] += squares[i]


@compiled
def _short_cycles(start: Array, indices: Array, weight: Array) -> tuple[Array, Array]:
    """Sum the products of weights over each node's triangles, and the 4-cycles that it tops.

    Walking only downwards from the highest node keeps hubs cheap (Chiba and Nishizeki, 1985).
    """
    n = weight.size
    triangles, squares = np.zeros(n), np.zeros(n)
    paths, reached = np.zeros(n), np.empty(n + 1, np.uint32)
    for u in range(n):
        count, cycles, lower = 0, 0.0, start[u]
        while lower < start[u + 1] and indices[lower] < u:
            v = indices[lower]
            lower += 1
            for w in indices[start[v] : start[v + 1]]:
                if w == u:
                    break
                reached[np.uint32(count)] = w
                count += paths[w] == 0
                cycles += paths[w] * weight[v]
                paths[w] += weight[v] * weight[w]
        # A path from u that ends at a lower neighbour closes a triangle, once from each side.
        for v in indices[start[u] : lower]:
            triangles[v] += weight[u] * paths[v]
            triangles[u] += weight[u] * paths[v] / 2
        for w in reached[:count]:
            paths[w] = 0
        squares[u] = weight[u] * cycles
    return triangles, squares


@compiled
def _add_reach(edges: Array, order: Array, size: int, total: Array) -> None:
    """Add the numbers of pairs within 1, 2, ... hops, from the first nodes of each block."""
    reach, one = np.zeros(order.size, np.uint64), np.uint64(1)
    for b in range(len(total)):
        for k in range(min(size, _SOURCES)):
            reach[order[b * size + k]] = one << np.uint64(k)
    for hop in range(_MOST_HOPS):
        before = reach.copy()
        for k in range(len(edges)):
            reach[edges[k, 0]] |= before[edges[k, 1]]
            reach[edges[k, 1]] |= before[edges[k, 0]]
        for b in range(len(total)):
            pairs = 0
            for i in order[b * size : (b + 1) * size]:
                # The compiler turns this loop into one bit-counting instruction.
                word = reach[i]
                while word:
                    word &= word - one
                    pairs += 1
            total[b, _REACHED + hop] = pairs
