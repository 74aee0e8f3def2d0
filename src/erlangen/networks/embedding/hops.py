"""The paper's embedding: multidimensional scaling of the numbers of hops between nodes."""

from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..._jit import compiled
from ..._typing import Array
from ...hyperbolic.geometry import slide
from ...hyperbolic.scaling import mds
from .radii import MAX_RADIUS

# Up to this size all pairs are used. Beyond it, landmarks keep the cost linear.
_MAX_EXACT_NODES = 1500
_LANDMARKS = 128
# cosh of this is 2e8. Longer distances would bury the shortest in rounding, so they are scaled.
_MAX_DISTANCE = 20.0


def scale_hops(adjacency: sparse.csr_array) -> tuple[Array, Array]:
    """Return polar coordinates from the hop counts of any graph.

    Each component is scaled alone: with a made-up distance between components, a single isolated
    node would take up one of the two axes. The largest is central, and the others surround it.
    """
    count, labels = connected_components(adjacency, directed=False)
    if count == 1:
        return _scale_connected(adjacency.indptr, adjacency.indices)
    sizes = np.bincount(labels)
    order = np.lexsort((labels, -sizes[labels]))
    sizes, grouped = np.sort(sizes)[::-1], adjacency[order][:, order]
    # Sparse graphs have many copies of a few small components.
    known: dict[tuple[bytes, bytes], tuple[Array, Array]] = {}
    parts = []
    for start, stop in pairwise([0, *np.cumsum(sizes).tolist()]):
        indptr = grouped.indptr[start : stop + 1]
        indptr, indices = indptr - indptr[0], grouped.indices[indptr[0] : indptr[-1]] - start
        key = indptr.tobytes(), indices.tobytes()
        if key not in known:
            known[key] = _scale_connected(indptr, indices)
        parts.append(known[key])
    r, theta = np.concatenate(parts, axis=1)
    extent = np.maximum.reduceat(r, np.cumsum(sizes) - sizes)
    offset = np.minimum(extent[0] + 1 + extent, MAX_RADIUS - extent) * (np.arange(count) > 0)
    direction = 2 * np.pi * np.arange(count) / (count - 1)
    r[order], theta[order] = slide(r, theta, np.repeat(offset, sizes), np.repeat(direction, sizes))
    return r, theta


def _scale_connected(indptr: Array, indices: Array) -> tuple[Array, Array]:
    n = indptr.size - 1
    # Landmarks are spread evenly over the degrees, from the largest hub down.
    ranks = np.linspace(0, n - 1, n if n <= _MAX_EXACT_NODES else _LANDMARKS).round().astype(int)
    landmarks = np.argsort(-np.diff(indptr), kind="stable")[ranks]
    hops = _search(indptr, indices, landmarks)
    return mds(hops.T * min(1.0, _MAX_DISTANCE / max(hops.max(), 1)), landmarks)


@compiled
def _search(indptr: Array, indices: Array, sources: Array) -> Array:
    """Return the hops, shape (sources, n), in a connected graph, by breadth-first search."""
    n = indptr.size - 1
    hops, queue = np.full((sources.size, n), -1, np.int32), np.empty(n, np.int32)
    for row in range(sources.size):
        hops[row, sources[row]], queue[0], head, tail = 0, sources[row], 0, 1
        while head < tail < n:
            node = queue[head]
            head += 1
            for other in indices[indptr[node] : indptr[node + 1]]:
                if hops[row, other] < 0:
                    hops[row, other], queue[tail] = hops[row, node] + 1, other
                    tail += 1
    return hops
