"""The paper's embedding: multidimensional scaling of the numbers of hops between nodes."""

import numpy as np
from numba import njit
from scipy import sparse

from .._typing import Array
from ..hyperbolic.scaling import mds

# Up to this size all pairs are used. Beyond it, landmarks keep the cost linear.
MAX_EXACT_NODES = 1500
LANDMARKS = 128
# cosh of this is 2e8. Longer distances would bury the shortest in rounding, so they are scaled.
MAX_DISTANCE = 20.0


def scale_hops(adjacency: sparse.csr_array, n_landmarks: int | None = None) -> tuple[Array, Array]:
    """Return polar coordinates from the hop counts of any graph.

    Nodes with no path between them count as one hop farther apart than any that have one.
    """
    n = adjacency.shape[0]
    count = min(n, n_landmarks or (n if n <= MAX_EXACT_NODES else LANDMARKS))
    # Evenly spread over the degrees, from the largest hub down.
    by_degree = np.argsort(-np.diff(adjacency.indptr), kind="stable")
    landmarks = by_degree[np.linspace(0, n - 1, count).astype(int)]
    hops = _search(adjacency.indptr, adjacency.indices, landmarks)
    hops[hops < 0] = max(hops.max(), 1) + 1
    return mds(hops.T * min(1.0, MAX_DISTANCE / max(hops.max(), 1)), landmarks)


@njit(cache=True, nogil=True)
def _search(indptr: Array, indices: Array, sources: Array) -> Array:
    """Return the hops, shape (sources, n), by breadth-first search; -1 where there is no path."""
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
