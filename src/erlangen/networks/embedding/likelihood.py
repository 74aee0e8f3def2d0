"""Fit coordinates to the likelihood of the hyperbolic random graph, in time linear in the links.

A link has probability ``1 / (1 + (gap / reach)^2)`` with ``gap = sinh^2(d / 2)``, which is the
model of Krioukov et al. at temperature 1/4. The sum over unlinked pairs is sampled, mostly from
the pairs that matter: those at small angles, and those with a hub.
"""

import numpy as np
from scipy import sparse

from ..._jit import compiled
from ..._typing import Array
from ...hyperbolic.geometry import chart
from .descent import add_force, descend, separation

# The radii grow by 2 log of this. Away from the centre, distance separates into radii and angle.
_MARGIN = 4.0
# Tuned on the benchmark's graphs, where a factor of two in any one changes the scores by 0.01.
_STEPS = 100
_RATES = (0.1, 0.02)
_PARTNERS = 8
# Added to gap / reach, so that two unlinked nodes at one place repel with a finite force.
_SOFTENING = 0.03
# Nodes draw their partners from this many patterns of offsets.
_PATTERNS = 256


def degree_radii(adjacency: sparse.csr_array) -> Array:
    """Return radii at which the model's expected degrees are proportional to the real ones."""
    return 2 * np.log(_MARGIN * adjacency.shape[0] / np.diff(adjacency.indptr))


def fit_likelihood(
    adjacency: sparse.csr_array, theta: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return polar coordinates refined from `degree_radii` and the angles `theta`."""
    n, ends, degree = theta.size, adjacency.nnz, np.diff(adjacency.indptr)
    # Degrees k and l link within the angle pi k l / ends; the factor 2 is a tuned allowance.
    reach = 2 * ((_MARGIN * n) ** 2 * np.pi / (4 * ends)) ** 2
    offsets, weights = _offsets(ends, (ends / n) ** 2 / 4, rng)

    def gradient(_: int, r: Array, theta: Array) -> Array:
        # Each node fills as many slots of a ring as it has links, so that hubs are drawn often.
        order = np.argsort(theta % (2 * np.pi), kind="stable")
        ring, slot = np.repeat(order, degree[order]), np.empty(n, int)
        slot[order] = np.cumsum(degree[order]) - degree[order] // 2 - 1
        sampler = ring, slot, offsets, weights, rng.integers(_PATTERNS, size=n)
        graph = adjacency.indptr, adjacency.indices, 1 / degree
        return _gradient(*graph, chart(r, theta), 1 / np.tanh(r), reach, *sampler)

    return descend(adjacency, degree_radii(adjacency), theta, gradient, _STEPS, _RATES)


def _offsets(slots: int, near: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Draw stratified offsets both ways, with density ``1 / (x + near)``, and their weights."""
    span = np.log1p(slots / 2 / near)
    x = near * np.expm1(span * (np.arange(_PARTNERS) + rng.random((_PATTERNS, 1))) / _PARTNERS)
    offsets = np.rint(np.hstack([x, slots - x])).astype(int) % slots
    return offsets, np.tile((x + near) * span / _PARTNERS, 2)


@compiled
def _gradient(
    indptr: Array,
    indices: Array,
    share: Array,
    points: Array,
    coth: Array,
    reach: float,
    ring: Array,
    slot: Array,
    offsets: Array,
    weights: Array,
    pattern: Array,
) -> Array:
    """Estimate the gradient of minus the log-likelihood; `share` is one over the degree."""
    slope, linked = np.zeros((share.size, 2)), np.full(share.size, -1)
    for i in range(share.size):
        linked[i], degree = i, indptr[i + 1] - indptr[i]
        for k in range(-degree, offsets.shape[1]):
            if k < 0:
                j = indices[indptr[i + 1] + k]
                linked[j] = i
                if j < i:
                    continue
            else:
                j = ring[slot[i] + offsets[pattern[i], k] - ring.size]
                if linked[j] == i:
                    continue
            radial, angular = separation(points, i, j)
            x = (radial**2 + angular**2) * (1 / reach) + _SOFTENING
            # An unlinked pair can be drawn from either end, and j in proportion to its degree.
            pull = x * x if k < 0 else -weights[pattern[i], k] * share[j] / 2
            # The shares give every node the same say, as the scores do.
            force = (share[i] + share[j]) * pull / ((1 + x * x) * x * reach)
            add_force(points, coth, i, j, force, slope)
    return slope
