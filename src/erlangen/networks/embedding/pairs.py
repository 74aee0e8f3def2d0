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
# Partners far along the circle are far away in memory. So consecutive nodes share such an offset,
# in runs of up to this share of it: short enough that the partners stay evenly spread.
_RUN_SHARE = 1 / 128
# Two unlinked nodes at one place would repel with infinite force. Forces level off where
# exp(d - threshold) falls below this.
_SOFTENING = 0.03
# The pairs that are worked on together, which stay in the cache.
_BATCH = 2**13
_MOST_LOG_ODDS = 700.0  # The exponential of a little more overflows.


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


class _Sampler(NamedTuple):
    """A ring in which each node fills as many slots as it has links, so that hubs are drawn often.

    A node's partners lie at the `offsets` of its `pattern` from its middle slot.
    """

    ring: Array
    middle: Array
    pattern: Array
    offsets: Array
    weights: Array
    log_runs: Array


class _Batch(NamedTuple):
    """Pairs of nodes, which are numbered around the circle, and how many each stands for."""

    first: Array
    second: Array
    is_link: Array
    weight: Array


class Pairs:
    """The links of a graph without isolated nodes, and a sampler of its other pairs."""

    def __init__(self, adjacency: sparse.csr_array, rng: np.random.Generator) -> None:
        self.graph = adjacency.indptr.astype(np.uint32), adjacency.indices.astype(np.uint32)
        self.rng, self.degree = rng, np.diff(adjacency.indptr)
        # Offsets along the ring are stratified, with density 1 / (offset + near).
        slots, near = adjacency.nnz, self.degree.mean() ** 2 / 4
        span = np.log1p(slots / 2 / near)
        x = near * np.expm1(span * (np.arange(_PARTNERS) + rng.random((_PATTERNS, 1))) / _PARTNERS)
        runs = np.maximum(_RUN_SHARE * x.mean(axis=0) / self.degree.mean(), 1)
        self.patterns = (
            np.rint(np.hstack([x, slots - x])).astype(int) % slots,
            np.tile((x + near) * span / _PARTNERS, 2),
            np.tile(np.log2(runs).astype(np.uint8), 2),
        )

    def scores(
        self, r: Array, theta: Array, order: Array, threshold: float, sharpness: float
    ) -> Scores:
        """Estimate the derivatives, for angles in [0, 2 pi) that `order` sorts."""
        # Numbered by their places on the circle, near partners are near each other in memory.
        n, degree, theta = order.size, self.degree[order], theta[order]
        places, place = np.arange(n, dtype=np.uint32), np.empty(n, np.uint32)
        place[order] = places
        filled, pattern = np.cumsum(degree), self.rng.integers(_PATTERNS, size=n)
        sampler = _Sampler(places.repeat(degree), filled - degree // 2 - 1, pattern, *self.patterns)
        points = np.column_stack([haversine_factors(r[order], theta), theta, degree])
        sums, totals, marks = np.zeros((n, 6)), np.zeros(7), np.full(n, -1, np.int32)
        floor, done = _SOFTENING * math.exp(threshold), 0
        while done < n:
            batch, done = _list_pairs(self.graph, order, place, sampler, marks, done)
            exp_distance, turn, angle = _geometry(points, batch, floor)
            # NumPy's logarithm and exponential are vectorised, and Numba's are not.
            excess = np.log(exp_distance) - threshold
            chance = 1 / (1 + np.exp(np.minimum(sharpness * excess, _MOST_LOG_ODDS)))
            totals += _add(batch, chance, excess, turn, angle, sums)
        scale = np.array([[sharpness], [sharpness**2]])
        of_nodes = sums.take(place, axis=0).T
        return Scores(
            depth=scale * of_nodes[:2],
            angle=scale * of_nodes[2:4],
            gap=scale * (totals[5:, None] + np.cumsum(sums.T[4:], axis=1)),
            slope=totals[:2],
            information=totals[[[2, 3], [3, 4]]],
        )


@compiled
def _list_pairs(
    graph: tuple[Array, Array],
    order: Array,
    place: Array,
    sampler: _Sampler,
    marks: Array,
    start: int,
) -> tuple[_Batch, int]:
    """List the later neighbours and the sampled unlinked partners of the nodes from `start` on.

    Also return the first node that is left for the next batch. `marks` is scratch space.
    """
    (indptr, indices), (ring, middle, pattern, offsets, weights, log_runs) = graph, sampler
    stop, room = start, 0
    while stop < order.size and room < _BATCH:
        room += 2 * _PARTNERS + indptr[order[stop] + 1] - indptr[order[stop]]
        stop += 1
    first, second = np.empty(room, np.uint32), np.empty(room, np.uint32)
    is_link, weight, size = np.empty(room, np.bool_), np.empty(room), np.uint32(0)
    for i in range(start, stop):
        marks[i] = i
        # Each pair is written, and kept by moving on: a branch here would be hard to guess.
        for k in range(indptr[order[i]], indptr[order[i] + 1]):
            j = place[indices[k]]
            first[size], second[size], is_link[size], weight[size], marks[j] = i, j, True, 1.0, i
            size = np.uint32(size + (j > i))
        for k in range(2 * _PARTNERS):
            row = pattern[i >> log_runs[k]]
            j = ring[middle[i] + offsets[row, k] - ring.size]
            first[size], second[size], is_link[size], weight[size] = i, j, False, weights[row, k]
            size = np.uint32(size + (marks[j] != i))
    return _Batch(first[:size], second[:size], is_link[:size], weight[:size]), stop


@compiled
def _geometry(points: Array, batch: _Batch, floor: float) -> tuple[Array, Array, Array]:
    """Return each pair's exp(d), the softened derivative of d by its second angle, and its angle.

    A row of `points` holds a node's `haversine_factors`, its angle and its degree. The weights of
    the batch are completed in place, here where that degree is at hand.
    """
    size = batch.first.size
    cosh, turn, angle = np.empty(size), np.empty(size), np.empty(size)
    for k in range(size):
        i, j = batch.first[k], batch.second[k]
        radial, angular = haversine_terms(points, i, points, j)
        cosh[k] = 1 + 2 * (radial**2 + angular**2)
        turn[k] = -4 * angular * (points[i, 2] * points[j, 2] + points[i, 3] * points[j, 3])
        angle[k] = points[j, 4] - points[i, 4]
        # An unlinked pair can be drawn from either end, and j in proportion to its degree.
        batch.weight[k] /= max(2 * points[j, 5] * (1 - batch.is_link[k]), 1.0)
    return cosh + np.sqrt(cosh**2 - 1), turn / (2 * cosh + floor), angle


@compiled
def _add(
    batch: _Batch, chances: Array, excesses: Array, turns: Array, angles: Array, sums: Array
) -> Array:
    """Add to the nodes' `sums`; return five moments of the excess, and the pull across angle 0.

    A row of `sums` holds a slope and an information for a node's depth, for its angle, and for the
    step that the gaps' sums take at it.
    """
    m0 = m1 = m2 = m3 = m4 = seam_pull = seam_stiffness = 0.0
    for k in range(chances.size):
        p, excess, turn, angle = chances[k], excesses[k], turns[k], abs(angles[k])
        surplus, variance = batch.weight[k] * (batch.is_link[k] - p), batch.weight[k] * p * (1 - p)
        m0, m1 = m0 + surplus, m1 + surplus * excess
        m2, m3, m4 = m2 + variance, m3 + variance * excess, m4 + variance * excess**2
        # The pair pulls on every gap that lies between its nodes, the short way round.
        pull = -surplus * abs(turn)
        stiffness = variance * turn**2 * min(angle, 2 * math.pi - angle)
        crosses = angle > math.pi
        onwards = math.copysign(1.0, angles[k]) * (1 - 2 * crosses)
        seam_pull += crosses * pull
        seam_stiffness += crosses * stiffness
        for node, sign in ((batch.first[k], 1.0), (batch.second[k], -1.0)):
            sums[node, 0] += surplus
            sums[node, 1] += variance
            sums[node, 2] += sign * surplus * turn
            sums[node, 3] += variance * turn**2
            sums[node, 4] += sign * onwards * pull
            sums[node, 5] += sign * onwards * stiffness
    return np.array([m0, m1, m2, m3, m4, seam_pull, seam_stiffness])
