"""Many small Gram matrices at once, with the points along the last axis.

LAPACK pays a call for each point. These loops run over the few directions instead.
"""

import numpy as np

from ..._typing import Array


class Metric:
    """The Cholesky factor L of the Gram matrix of tangent vectors, at every point.

    Parameters
    ----------
    tangents : ndarray, shape (d, k, N)
    damping : float or ndarray of shape (N,)
        Added to the diagonal. It lets tangents be dependent, as they are with a stabiliser.
    """

    def __init__(self, tangents: Array, damping: Array | float = 0.0) -> None:
        factor = np.zeros((len(tangents), len(tangents), tangents.shape[-1]))
        for a, tangent in enumerate(tangents):
            np.einsum("bkn,kn->bn", tangents[a:], tangent, out=factor[a:, a])
        floor = 1e-11 * np.einsum("aan->n", factor) + (damping + 1e-300)
        for a in range(len(tangents)):
            column = _less(factor[a:, a], factor[a, :a], factor[a:, :a].swapaxes(0, 1))
            column[0] = np.maximum(column[0], 0) + floor
            np.divide(column, np.sqrt(column[0]), out=factor[a:, a])
        self.factor = factor

    def forward(self, values: Array) -> Array:
        """Solve ``L x = values`` for values of shape (d, ..., N); this makes tangents a frame."""
        solved = np.empty_like(values)
        for a, row in enumerate(self.factor):
            np.divide(_less(values[a], row[:a], solved[:a]), row[a], out=solved[a])
        return solved

    def backward(self, values: Array) -> Array:
        """Solve ``L.T x = values``."""
        solved = np.empty_like(values)
        for a in reversed(range(len(values))):
            column = self.factor[a:, a]
            np.divide(_less(values[a], column[1:], solved[a + 1 :]), column[0], out=solved[a])
        return solved

    def solve(self, values: Array) -> Array:
        """Apply the inverse of the Gram matrix."""
        return self.backward(self.forward(values))


def _less(value: Array, weights: Array, terms: Array) -> Array:
    """Return a value less a weighted sum of terms, of which there are often one or none."""
    if len(terms) > 1:
        return value - np.einsum("bn,b...n->...n", weights, terms)
    return value - weights[0] * terms[0] if len(terms) else value


def dot(first: Array, second: Array) -> Array:
    """Return the inner product of each pair of columns."""
    return np.einsum("kn,kn->n", first, second)
