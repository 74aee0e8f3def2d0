"""The leading eigenvalues of a graph's normalised modularity matrix.

The matrix is ``S (A - d d^T / sum(d)) S`` with ``S = diag(d + 1)^(-1/2)`` (Newman, 2006). An
eigenvalue near 1 is a division of the nodes that few links cross. The 1 added to each degree keeps
dangling twigs and tiny components from passing for communities.
"""

import math

import numpy as np

from .._jit import compiled, inlined
from .._typing import Array

# The vectors that are iterated together, and the degree of the polynomial applied in each round.
VECTORS, _DEGREE = 4, 5
# A random graph's eigenvalues end near 2 / sqrt(mean degree). The polynomial damps those below
# this multiple, or below the cap for very sparse graphs. After the first rounds it damps those
# below the last vector's own value.
_BULK, _MOST_DAMPED, _GUESSED_ROUNDS = 1.4, 0.6, 2
# A round that adds less than this to the sum of the eigenvalues is the last.
_SETTLED = 1e-6
# The processor learns the lengths of up to this many neighbour lists in any order.
_LEARNT_NODES = 1000


@compiled
def ritz_matrix(start: Array, neighbours: Array, vectors: Array, rounds: int) -> Array:
    """Return a small matrix whose eigenvalues approach the leading ones from below.

    This is subspace iteration with Chebyshev polynomials. It overwrites the random `vectors`.
    """
    n = start.size - 1
    if n > _LEARNT_NODES:
        start, neighbours = _by_degree(start, neighbours)
    degree, scale = np.empty(n), np.empty(n)
    for i in range(n):
        degree[i] = start[i + 1] - start[i]
        scale[i] = 1 / (degree[i] + 1)
    graph = start, neighbours, degree, scale
    top = min(_BULK / math.sqrt(neighbours.size / n + 1), _MOST_DAMPED)
    # The vectors are held multiplied by S, so that a product needs one scaling and not two.
    other, small = np.zeros_like(vectors), np.empty((VECTORS, VECTORS))
    trace = math.inf
    for done in range(1, rounds + 1):
        _filter(graph, vectors, other, _DEGREE, (top - 1) / 2, (top + 1) / 2)
        vectors, other = other, vectors
        if done >= _GUESSED_ROUNDS:
            _orthonormalise(vectors, degree)
            _filter(graph, vectors, other, 1, 0.0, 1.0)
            for a in range(VECTORS):
                for b in range(a + 1):
                    small[a, b] = small[b, a] = _product(degree, vectors, a, other, b)
            top, before, trace = max(small[-1, -1], 0.0), trace, np.trace(small)
            if abs(trace - before) < _SETTLED:
                break
    return small


@compiled
def _by_degree(start: Array, neighbours: Array) -> tuple[Array, Array]:
    """Renumber the nodes by rising degree, so that the processor foresees each list's length."""
    n = start.size - 1
    degree, counts = start[1:] - start[:-1], np.zeros(n + 1, np.uint32)
    for d in degree:
        counts[d + 1] += 1
    for d in range(n):
        counts[d + 1] += counts[d]
    place, new_start = np.empty(n, np.uint32), np.zeros(n + 1, np.uint32)
    for i, d in enumerate(degree):
        place[i] = counts[d]
        counts[d] += 1
        new_start[counts[d]] = d
    for i in range(n):
        new_start[i + 1] += new_start[i]
    renumbered = np.empty_like(neighbours)
    for i in range(n):
        for k in range(degree[i]):
            renumbered[new_start[place[i]] + k] = place[neighbours[start[i] + k]]
    return new_start, renumbered


@compiled
def _filter(
    graph: tuple[Array, Array, Array, Array],
    x: Array,
    y: Array,
    order: int,
    centre: float,
    width: float,
) -> None:
    """Set `y` to ``T((M - centre) / width) x``, for Chebyshev's polynomial of an odd `order`.

    Above order 1 this overwrites `x`. The columns are spelt out to stay in registers.
    """
    start, neighbours, degree, scale = graph
    n, share = degree.size, 1 / max(neighbours.size, 1)
    for step in range(order):
        a, b = min(step + 1, 2) / width, min(step, 1.0)
        m0 = m1 = m2 = m3 = 0.0
        for i in range(n):
            d = degree[i]
            m0, m1, m2, m3 = m0 + d * x[i, 0], m1 + d * x[i, 1], m2 + d * x[i, 2], m3 + d * x[i, 3]
        for i in range(n):
            d = -share * degree[i]
            s0, s1, s2, s3 = d * m0, d * m1, d * m2, d * m3
            for k in range(start[i], start[i + 1]):
                j = neighbours[k]
                s0, s1, s2, s3 = s0 + x[j, 0], s1 + x[j, 1], s2 + x[j, 2], s3 + x[j, 3]
            d, c = a * scale[i], a * centre
            y[i, 0] = d * s0 - c * x[i, 0] - b * y[i, 0]
            y[i, 1] = d * s1 - c * x[i, 1] - b * y[i, 1]
            y[i, 2] = d * s2 - c * x[i, 2] - b * y[i, 2]
            y[i, 3] = d * s3 - c * x[i, 3] - b * y[i, 3]
        x, y = y, x


@inlined
def _product(degree: Array, x: Array, a: int, y: Array, b: int) -> float:
    """Return the inner product of two columns, with the weights ``degree + 1``."""
    total = 0.0
    for i in range(degree.size):
        total += (degree[i] + 1) * x[i, a] * y[i, b]
    return total


@compiled
def _orthonormalise(vectors: Array, degree: Array) -> None:
    """Run Gram-Schmidt. Columns past the dimension become 0."""
    for a in range(VECTORS):
        for b in range(a + 1):
            product = _product(degree, vectors, a, vectors, b)
            if b == a:
                product = 1 - 1 / math.sqrt(product) if a < degree.size and product > 0 else 1.0
            for i in range(degree.size):
                vectors[i, a] -= product * vectors[i, b]
