"""Derivatives of the log-likelihood of a hyperbolic random graph, in time linear in the links.

A pair at distance ``d`` is linked with probability ``1 / (1 + exp(sharpness (d - threshold)))``,
where ``sharpness = 1 / (2 temperature)``. The sum over unlinked pairs is sampled, mostly from the
pairs that matter: those at small angles, and those with a hub.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._jit import compiled, inlined
from ..._typing import Array
from ...hyperbolic.haversine import haversine_factors, haversine_terms

# Each node draws this many partners on either side, from one of this many patterns of offsets.
_PARTNERS, _PATTERNS = 8, 256
# Partners far along the circle are far away in memory. So consecutive nodes share such an offset,
# in runs of up to this share of it: short enough that the partners stay evenly spread.
_RUN_SHARE = 1 / 128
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
        runs = np.maximum(_RUN_SHARE * x.mean(axis=0) / self.degree.mean(), 1)
        self.log_runs = np.tile(np.log2(runs).astype(np.uint8), 2)

    def scores(
        self, r: Array, theta: Array, order: Array, threshold: float, sharpness: float
    ) -> Scores:
        """Estimate the derivatives, for angles in [0, 2 pi) that `order` sorts."""
        degree, slot = self.degree[order], np.empty_like(order)
        slot[order] = np.cumsum(degree) - degree // 2 - 1
        ring = np.repeat(order.astype(np.uint32), degree)
        pattern = self.rng.integers(_PATTERNS, size=order.size)
        sums, seam, moments = _sums(
            (self.adjacency.indptr, self.adjacency.indices),
            (ring, slot, self.offsets, self.weights, pattern, self.log_runs),
            np.column_stack([haversine_factors(r, theta), theta, self.degree]),
            float(threshold),
            float(sharpness),
        )
        scale = np.array([[sharpness], [sharpness**2]])
        return Scores(
            depth=scale * sums.T[:2],
            angle=scale * sums.T[2:4],
            gap=scale * (seam[:, None] + np.cumsum(sums[order, 4:].T, axis=1)),
            slope=moments[:2],
            information=moments[[[2, 3], [3, 4]]],
        )


@inlined
def _list_partners(
    graph: tuple[Array, Array],
    sampler: tuple[Array, ...],
    points: Array,
    i: int,
    linked: Array,
    partners: Array,
    counts: Array,
) -> tuple[int, int]:
    """List the later neighbours of `i`, then sampled unlinked nodes; return where each part ends.

    `counts` gets the number of pairs that each stands for, and `linked` marks the neighbours.
    """
    (indptr, indices), (ring, slot, offsets, weights, pattern, log_runs) = graph, sampler
    linked[i], links = i, 0
    for k in range(indptr[i], indptr[i + 1]):
        j = np.uint32(indices[k])
        linked[j], partners[links], counts[links] = i, j, 1.0
        links += int(j > i)
    size = links
    for k in range(offsets.shape[1]):
        row = pattern[i >> log_runs[k]]
        j = ring[slot[i] + offsets[row, k] - ring.size]
        # The pair can be drawn from either end, and j in proportion to its degree.
        partners[size], counts[size] = j, weights[row, k] / (2 * points[j, 5])
        size += linked[j] != i
    return links, size


@compiled
def _sums(
    graph: tuple[Array, Array],
    sampler: tuple[Array, ...],
    points: Array,
    threshold: float,
    sharpness: float,
) -> tuple[Array, Array, Array]:
    """Return the sums for each node, those for the pairs across angle 0, and the overall ones.

    A row of `points` holds a node's `haversine_factors`, its angle and its degree. A row of the
    first result holds a slope and an information for its depth, for its angle, and for the step
    that the gaps' sums take at it.
    """
    n = len(points)
    sums, seam, moments = np.zeros((n, 6)), np.zeros(2), np.zeros(5)
    linked, floor = np.full(n, -1, np.int32), _SOFTENING * math.exp(threshold)
    room = n + 2 * _PARTNERS
    partners, counts = np.empty(room, np.uint32), np.empty(room)
    coshes, turns, angles = np.empty(room), np.empty(room), np.empty(room)
    excesses, chances = np.empty(room), np.empty(room)
    # Each stage is a short loop over one node's partners, so that their waits for memory overlap.
    for i in range(n):
        links, size = _list_partners(graph, sampler, points, i, linked, partners, counts)

        for k in range(size):
            j = partners[k]
            radial, angular = haversine_terms(points, i, points, j)
            coshes[k] = 1 + 2 * (radial**2 + angular**2)
            # The derivative of d by the angle of j, softened.
            along = points[i, 2] * points[j, 2] + points[i, 3] * points[j, 3]
            turns[k] = -4 * angular * along / (2 * coshes[k] + floor)
            angles[k] = points[j, 4] - points[i, 4]
        for k in range(size):
            excesses[k] = math.log(coshes[k] + math.sqrt(coshes[k] ** 2 - 1)) - threshold
        for k in range(size):
            chances[k] = 1 / (1 + math.exp(sharpness * excesses[k]))

        for k in range(size):
            p, excess, turn, angle = chances[k], excesses[k], turns[k], abs(angles[k])
            surplus, variance = counts[k] * ((k < links) - p), counts[k] * p * (1 - p)
            moments[0] += surplus
            moments[1] += surplus * excess
            moments[2] += variance
            moments[3] += variance * excess
            moments[4] += variance * excess**2
            # The pair pulls on every gap that lies between its nodes, the short way round.
            pull = -surplus * abs(turn)
            stiffness = variance * turn**2 * min(angle, 2 * math.pi - angle)
            crosses = angle > math.pi
            onwards = math.copysign(1.0, angles[k]) * (1 - 2 * crosses)
            seam[0] += crosses * pull
            seam[1] += crosses * stiffness
            for node, sign in ((np.uint32(i), 1.0), (partners[k], -1.0)):
                sums[node, 0] += surplus
                sums[node, 1] += variance
                sums[node, 2] += sign * surplus * turn
                sums[node, 3] += variance * turn**2
                sums[node, 4] += sign * onwards * pull
                sums[node, 5] += sign * onwards * stiffness
    return sums, seam, moments
