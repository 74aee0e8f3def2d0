"""The leading eigenvalues of a graph's normalised modularity matrix.

The matrix is ``S (A - d d^T / sum(d)) S`` with ``S = diag(d + 1)^(-1/2)`` (Newman, 2006). An
eigenvalue near 1 is a division of the nodes that few links cross. The 1 added to each degree keeps
dangling twigs and tiny components from passing for communities.
"""

import math

import numpy as np

from .._jit import compiled
from .._typing import Array

# The vectors that are iterated together, and the degree of the polynomial applied in each round.
VECTORS, _DEGREE = 4, 5
# A random graph's eigenvalues end near 2 / sqrt(mean degree). The polynomial damps those below
# this multiple, or below the cap for very sparse graphs. After the first rounds it damps those
# below the last vector's own value.
_BULK, _MOST_DAMPED, _GUESSED_ROUNDS = 1.4, 0.6, 2


@compiled
def ritz_matrix(start: Array, neighbours: Array, vectors: Array, rounds: int) -> Array:
    """Return a small matrix whose eigenvalues approach the leading ones from below.

    This is subspace iteration with Chebyshev polynomials. It overwrites the random `vectors`.
    """
    n = start.size - 1
    degree, scale = np.empty(n), np.empty(n)
    for i in range(n):
        degree[i] = start[i + 1] - start[i]
        scale[i] = 1 / (degree[i] + 1)
    graph = start, neighbours, degree, scale
    top = min(_BULK / math.sqrt(neighbours.size / n + 1), _MOST_DAMPED)
    # The vectors are held multiplied by S, so that a product needs one scaling and not two.
    other = np.zeros_like(vectors)
    for done in range(rounds):
        if done >= _GUESSED_ROUNDS:
            top = max(_project(graph, vectors, other)[-1, -1], 0.0)
        centre, width = (top - 1) / 2, (top + 1) / 2
        for k in range(_DEGREE):
            _recur(graph, vectors, other, centre, min(k + 1, 2) / width, min(k, 1.0))
            vectors, other = other, vectors
        _orthonormalise(vectors, degree)
    return _project(graph, vectors, other)


@compiled
def _project(graph: tuple[Array, Array, Array, Array], vectors: Array, other: Array) -> Array:
    """Return the matrix in the basis of orthonormal `vectors`; `other` is overwritten."""
    _recur(graph, vectors, other, 0.0, 1.0, 0.0)
    degree, small = graph[2], np.zeros((VECTORS, VECTORS))
    for i in range(degree.size):
        for a in range(VECTORS):
            for b in range(VECTORS):
                small[a, b] += (degree[i] + 1) * vectors[i, a] * other[i, b]
    return small


@compiled
def _recur(
    graph: tuple[Array, Array, Array, Array], x: Array, y: Array, shift: float, a: float, b: float
) -> None:
    """Set `y` to ``a (M x - shift x) - b y``. The columns are spelt out to stay in registers."""
    start, neighbours, degree, scale = graph
    m0 = m1 = m2 = m3 = 0.0
    for i in range(degree.size):
        share = degree[i] * (1 / max(neighbours.size, 1))
        m0, m1 = m0 + share * x[i, 0], m1 + share * x[i, 1]
        m2, m3 = m2 + share * x[i, 2], m3 + share * x[i, 3]
    for i in range(degree.size):
        s0, s1, s2, s3 = -degree[i] * m0, -degree[i] * m1, -degree[i] * m2, -degree[i] * m3
        for k in range(start[i], start[i + 1]):
            j = neighbours[k]
            s0, s1, s2, s3 = s0 + x[j, 0], s1 + x[j, 1], s2 + x[j, 2], s3 + x[j, 3]
        y[i, 0] = a * (scale[i] * s0 - shift * x[i, 0]) - b * y[i, 0]
        y[i, 1] = a * (scale[i] * s1 - shift * x[i, 1]) - b * y[i, 1]
        y[i, 2] = a * (scale[i] * s2 - shift * x[i, 2]) - b * y[i, 2]
        y[i, 3] = a * (scale[i] * s3 - shift * x[i, 3]) - b * y[i, 3]


@compiled
def _orthonormalise(vectors: Array, degree: Array) -> None:
    """Run Gram-Schmidt with the weights ``degree + 1``. Columns past the dimension become 0."""
    for a in range(VECTORS):
        for b in range(a + 1):
            product = 0.0
            for i in range(degree.size):
                product += (degree[i] + 1) * vectors[i, a] * vectors[i, b]
            if b == a:
                product = 1 - 1 / math.sqrt(product) if a < degree.size and product > 0 else 1.0
            for i in range(degree.size):
                vectors[i, a] -= product * vectors[i, b]
