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
# The accuracy of the eigenvalues. A round that adds less than this to their sum is the last.
_SETTLED = 1e-6
# The processor learns the lengths of up to this many neighbour lists in any order.
_LEARNT_NODES = 1000


@compiled
def ritz_values(start: Array, neighbours: Array, vectors: Array, rounds: int) -> Array:
    """Return values that approach the leading eigenvalues from below, the largest first.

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
                small[a] = _products(degree, vectors, a, other)
            top, before, trace = max(small[-1, -1], 0.0), trace, np.trace(small)
            if abs(trace - before) < _SETTLED:
                break
    return _eigenvalues(small)


@compiled
def _eigenvalues(small: Array) -> Array:
    """Return the eigenvalues in falling order, by Jacobi's rotations, which overwrite the matrix.

    On a nearly diagonal matrix of this size, they take a third of the time of a call to LAPACK.
    """
    rotated = True
    while rotated:
        rotated = False
        for a in range(VECTORS):
            for b in range(a):
                coupling, gap = small[a, b], (small[b, b] - small[a, a]) / 2
                if abs(coupling) > _SETTLED:
                    rotated = True
                    tan = coupling / (gap + math.copysign(math.sqrt(gap**2 + coupling**2), gap))
                    cos = 1 / math.sqrt(1 + tan**2)
                    first, second = small[a, a] - tan * coupling, small[b, b] + tan * coupling
                    for k in range(VECTORS):
                        x, y = small[k, a], small[k, b]
                        small[k, a] = small[a, k] = cos * (x - tan * y)
                        small[k, b] = small[b, k] = cos * (y + tan * x)
                    small[a, a], small[b, b], small[a, b], small[b, a] = first, second, 0.0, 0.0
    values = small[0]
    for a in range(VECTORS):  # an insertion sort
        values[a] = small[a, a]
        for b in range(a, 0, -1):
            values[b - 1], values[b] = max(values[b - 1], values[b]), min(values[b - 1], values[b])
    return values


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
    m0 = m1 = m2 = m3 = 0.0
    for i in range(n):
        d = degree[i]
        m0, m1, m2, m3 = m0 + d * x[i, 0], m1 + d * x[i, 1], m2 + d * x[i, 2], m3 + d * x[i, 3]
    for step in range(order):
        a, b = min(step + 1, 2) / width, min(step, 1.0)
        chance0, chance1, chance2, chance3 = -share * m0, -share * m1, -share * m2, -share * m3
        m0 = m1 = m2 = m3 = 0.0
        for i in range(n):
            d = degree[i]
            s0, s1, s2, s3 = d * chance0, d * chance1, d * chance2, d * chance3
            for k in range(start[i], start[i + 1]):
                j = neighbours[k]
                s0, s1, s2, s3 = s0 + x[j, 0], s1 + x[j, 1], s2 + x[j, 2], s3 + x[j, 3]
            e, c = a * scale[i], a * centre
            s0, s1 = e * s0 - c * x[i, 0] - b * y[i, 0], e * s1 - c * x[i, 1] - b * y[i, 1]
            s2, s3 = e * s2 - c * x[i, 2] - b * y[i, 2], e * s3 - c * x[i, 3] - b * y[i, 3]
            y[i, 0], y[i, 1], y[i, 2], y[i, 3] = s0, s1, s2, s3
            m0, m1, m2, m3 = m0 + d * s0, m1 + d * s1, m2 + d * s2, m3 + d * s3
        x, y = y, x


@inlined
def _products(degree: Array, x: Array, a: int, y: Array) -> tuple[float, float, float, float]:
    """Return the inner products of a column of `x` with those of `y`, weighted by degree + 1."""
    p0 = p1 = p2 = p3 = 0.0
    for i in range(degree.size):
        w = (degree[i] + 1) * x[i, a]
        p0, p1, p2, p3 = p0 + w * y[i, 0], p1 + w * y[i, 1], p2 + w * y[i, 2], p3 + w * y[i, 3]
    return p0, p1, p2, p3


@compiled
def _orthonormalise(vectors: Array, degree: Array) -> None:
    """Run the modified Gram-Schmidt process. Columns past the dimension become 0."""
    for a in range(VECTORS):
        products = _products(degree, vectors, a, vectors)
        scale = 1 / math.sqrt(products[a]) if a < degree.size and products[a] > 0 else 0.0
        for b in range(VECTORS - 1, a - 1, -1):
            share = 1 - scale if b == a else products[b] * scale**2
            for i in range(degree.size):
                vectors[i, b] -= share * vectors[i, a]
