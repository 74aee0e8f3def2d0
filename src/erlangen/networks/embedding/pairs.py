"""Derivatives of the log-likelihood of a hyperbolic random graph, in time linear in the links.

A pair at distance ``d`` is linked with probability ``1 / (1 + exp(sharpness (d - threshold)))``,
where ``sharpness = 1 / (2 temperature)``. The sum over unlinked pairs is sampled, mostly from the
pairs that matter: those at small angles, and those with a hub.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._jit import compiled
from ..._typing import Array
from ...hyperbolic.haversine import haversine_factors, haversine_terms

# Each node draws this many partners on either side, from one of this many patterns of offsets.
_PARTNERS, _PATTERNS = 8, 256
# Two unlinked nodes at one place would repel with infinite force. Forces level off where
# exp(d - threshold) falls below this.
_SOFTENING = 0.03


class Scores(NamedTuple):
    """The first derivative of the log-likelihood, and the Fisher information, by each parameter.

    Attributes
    ----------
    depth, angle : ndarray, shape (2, n)
        By each node's move inwards, and by its turn.
    gap : ndarray, shape (2, n)
        By the angle from each node to the next. The information is per unit of that angle, and
        bounds the joint one, so that all gaps can be changed at once.
    slope, information : ndarray, shapes (2,) and (2, 2)
        By the coefficients of 1 and of ``d - threshold`` in the log-odds.
    """

    depth: Array
    angle: Array
    gap: Array
    slope: Array
    information: Array


class Pairs:
    """The links of a graph without isolated nodes, and a sampler of its other pairs."""

    def __init__(self, adjacency: sparse.csr_array, rng: np.random.Generator) -> None:
        self.adjacency, self.rng, self.degree = adjacency, rng, np.diff(adjacency.indptr)
        # Each node fills as many slots of a ring as it has links, so that hubs are drawn often.
        # Offsets along it are stratified, with density 1 / (offset + near).
        slots, near = adjacency.nnz, self.degree.mean() ** 2 / 4
        span = np.log1p(slots / 2 / near)
        x = near * np.expm1(span * (np.arange(_PARTNERS) + rng.random((_PATTERNS, 1))) / _PARTNERS)
        self.offsets = np.rint(np.hstack([x, slots - x])).astype(int) % slots
        self.weights = np.tile((x + near) * span / _PARTNERS, 2)

    def scores(
        self, r: Array, theta: Array, order: Array, threshold: float, sharpness: float
    ) -> Scores:
        """Estimate the derivatives, for angles in [0, 2 pi) that `order` sorts."""
        degree, rank = self.degree[order], np.empty_like(order)
        rank[order] = np.arange(order.size)
        ring, slot = np.repeat(order, degree), (np.cumsum(degree) - degree // 2 - 1)[rank]
        pattern = self.rng.integers(_PATTERNS, size=order.size)
        nodes, steps, moments = _sums(
            (self.adjacency.indptr, self.adjacency.indices),
            (ring, slot, self.offsets, self.weights, pattern),
            haversine_factors(r, theta),
            theta,
            rank,
            float(threshold),
            float(sharpness),
        )
        scale = np.array([[sharpness], [sharpness**2]])
        return Scores(
            depth=scale * nodes.T[:2],
            angle=scale * nodes.T[2:],
            gap=scale * np.cumsum(steps.T, axis=1),
            slope=moments[:2],
            information=moments[[[2, 3], [3, 4]]],
        )


@compiled
def _sums(
    graph: tuple[Array, Array],
    sampler: tuple[Array, Array, Array, Array, Array],
    points: Array,
    theta: Array,
    rank: Array,
    threshold: float,
    sharpness: float,
) -> tuple[Array, Array, Array]:
    """Return the sums for each node, the steps of those along the gaps, and the overall ones."""
    (indptr, indices), (ring, slot, offsets, weights, pattern), n = graph, sampler, theta.size
    nodes, steps, moments = np.zeros((n, 4)), np.zeros((n, 2)), np.zeros(5)
    linked, floor = np.full(n, -1), _SOFTENING * math.exp(threshold)
    for i in range(n):
        linked[i] = i
        # Negative k are the links, and the others are the sampled partners.
        for k in range(indptr[i] - indptr[i + 1], offsets.shape[1]):
            if k < 0:
                j, weight = indices[indptr[i + 1] + k], 1.0
                linked[j] = i
                if j < i:
                    continue
            else:
                j = ring[slot[i] + offsets[pattern[i], k] - ring.size]
                if linked[j] == i:
                    continue
                # The pair can be drawn from either end, and j in proportion to its degree.
                weight = weights[pattern[i], k] / (2 * (indptr[j + 1] - indptr[j]))
            radial, angular = haversine_terms(points, i, points, j)
            cosh = 1 + 2 * (radial**2 + angular**2)
            excess = math.log(cosh + math.sqrt(cosh**2 - 1)) - threshold
            p = 1 / (1 + math.exp(sharpness * excess))
            surplus, variance = weight * ((k < 0) - p), weight * p * (1 - p)
            moments[0] += surplus
            moments[1] += surplus * excess
            moments[2] += variance
            moments[3] += variance * excess
            moments[4] += variance * excess**2

            # The derivative of d by the angle of j, softened.
            along = points[i, 2] * points[j, 2] + points[i, 3] * points[j, 3]
            turn = -4 * angular * along / (2 * cosh + floor)
            for node, sign in ((i, 1.0), (np.int64(j), -1.0)):
                nodes[node, 0] += surplus
                nodes[node, 1] += variance
                nodes[node, 2] += sign * surplus * turn
                nodes[node, 3] += variance * turn**2

            # The pair pulls on every gap that lies between its nodes, the short way round.
            angle = abs(theta[i] - theta[j])
            pull = -surplus * abs(turn)
            stiffness = variance * turn**2 * min(angle, 2 * math.pi - angle)
            first, last = min(rank[i], rank[j]), max(rank[i], rank[j])
            if angle > math.pi:
                first, last = last, first
                steps[0, 0] += pull
                steps[0, 1] += stiffness
            steps[first, 0] += pull
            steps[first, 1] += stiffness
            steps[last, 0] -= pull
            steps[last, 1] -= stiffness
    return nodes, steps, moments
