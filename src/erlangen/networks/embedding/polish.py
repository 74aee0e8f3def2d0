"""Raise the two scores of an embedding directly, by the gradients of smoothed versions of them.

Real networks are not drawn from the model, and its likelihood leaves many routes broken. Each
target costs one pass over the graph, so this stage has a budget, and large graphs go without it.
"""

import math

import numpy as np
from scipy import sparse

from ..._jit import compiled, inlined
from ..._typing import Array
from ...hyperbolic.haversine import haversine_factors, haversine_terms
from .descent import descend
from .quality import route

# Work is counted in edge visits, at about 1.5 ns each; a node costs as much as ten.
_NODE_COST = 10
_USUAL_WORK, _MOST_WORK = 2e8, 2e9
# Every node is a target this many times, if the work allows.
_LEAST_PASSES, _MOST_PASSES = 3, 100
# Targets for each step, and the first step in radius and in angle, as `descend` takes them.
_BATCH = 32
_RATES = (0.2, 0.002)
# The widths, in log(haversine), over which the choice of a next hop and the ranks are smoothed.
_HOP_WIDTH, _RANK_WIDTH = 1.5, 0.5
_RANK_BINS = 48
# Keeps logarithms finite for nodes at one place.
_LEAST_HAVERSINE = 1e-9


def polish(
    adjacency: sparse.csr_array, r: Array, theta: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return improved polar coordinates for a graph without isolated nodes."""
    work = r.size * (adjacency.nnz + _NODE_COST * r.size)
    passes = int(min(max(_USUAL_WORK / work, _LEAST_PASSES), _MOST_PASSES, _MOST_WORK / work))
    if passes == 0:
        return r, theta
    targets = np.concatenate([rng.permutation(r.size) for _ in range(passes)])
    batches = np.array_split(targets, targets.size // _BATCH)

    def gradient(step: int, r: Array, theta: Array) -> Array:
        graph = adjacency.indptr, adjacency.indices
        return _gradient(*graph, haversine_factors(r, theta), 1 / np.tanh(r), batches[step])

    return descend(adjacency, r, theta, gradient, len(batches), _RATES)


@compiled
def _gradient(indptr: Array, indices: Array, points: Array, coth: Array, targets: Array) -> Array:
    n = coth.size
    haversines, hop, end = np.empty(n), np.empty(n, np.int64), np.empty(n, np.int64)
    slope = np.zeros((n, 2))
    for target in targets:
        route(indptr, indices, points, target, haversines, hop, end)
        # The derivative of the loss by the log of each node's haversine to the target.
        force = np.zeros(n)
        for i in range(n):
            haversines[i] = max(haversines[i], _LEAST_HAVERSINE)
        _mend_routes(indptr, indices, target, haversines, hop, end, force)
        _mend_ranks(indices[indptr[target] : indptr[target + 1]], target, haversines, force)
        for i in range(n):
            if force[i] != 0:
                _add_force(points, coth, i, target, force[i] / haversines[i], slope)
    return slope


@inlined
def _add_force(points: Array, coth: Array, i: int, j: int, force: float, slope: Array) -> None:
    """Add `force` times the gradient of the haversine between two nodes to `slope`."""
    radial, angular = haversine_terms(points, i, points, j)
    rise = force * radial * (points[i, 0] * points[j, 1] + points[i, 1] * points[j, 0])
    turn = force * angular * (points[i, 2] * points[j, 2] + points[i, 3] * points[j, 3])
    slope[i, 0] += force * angular**2 * coth[i] + rise
    slope[j, 0] += force * angular**2 * coth[j] - rise
    slope[i, 1] += turn
    slope[j, 1] -= turn


@compiled
def _mend_routes(
    indptr: Array,
    indices: Array,
    target: int,
    haversines: Array,
    hop: Array,
    end: Array,
    force: Array,
) -> None:
    """Where a node's messages are lost, favour its best neighbour whose messages arrive."""
    n = haversines.size
    flow = np.zeros(n)
    for i in range(n):
        if end[i] != target:
            while i != end[i]:
                flow[i] += 1
                i = hop[i]
            flow[i] += 1
    for i in range(n):
        if end[i] != target:
            rival = -1
            for j in indices[indptr[i] : indptr[i + 1]]:
                if end[j] == target and (rival < 0 or haversines[j] < haversines[rival]):
                    rival = j
            if rival >= 0:
                # Either node of a loop could release all the messages that end in it.
                saved = flow[end[i]] if hop[end[i]] == i else flow[i]
                margin = math.log(haversines[rival] / haversines[hop[i]]) / _HOP_WIDTH
                pull = saved / n / _HOP_WIDTH / (1 + margin**2)
                force[rival] += pull
                force[hop[i]] -= pull


@compiled
def _mend_ranks(neighbours: Array, target: int, haversines: Array, force: Array) -> None:
    """Add the derivative of minus the average precision, computed on a soft histogram."""
    kind, nearest, farthest = np.ones(haversines.size, np.int8), math.inf, 0.0
    for i in neighbours:
        kind[i], nearest, farthest = 0, min(nearest, haversines[i]), max(farthest, haversines[i])
    low = math.log(nearest) - 2 * _RANK_WIDTH
    top = math.exp(min(low + (_RANK_BINS - 2) * _RANK_WIDTH, math.log(farthest) + 2 * _RANK_WIDTH))
    # Row 0 counts the neighbours and row 1 the others.
    counts, bins = np.zeros((2, _RANK_BINS)), np.full(haversines.size, -1, np.int8)
    for i in range(haversines.size):
        if haversines[i] < top and i != target:
            place = max((math.log(haversines[i]) - low) / _RANK_WIDTH, 0.0)
            b = int(place)
            counts[kind[i], b] += b + 1 - place
            counts[kind[i], b + 1] += place - b
            bins[i] = b if place > 0 else -1
    # The score is the sum of counts[0] * hits / rank. `worth` is its derivative by each count, less
    # a constant for each row, which the differences below cancel.
    worth = np.zeros((2, _RANK_BINS))
    hits = rank = 0.5
    passed_hit = passed_miss = 0.0
    for b in range(_RANK_BINS):
        hits += counts[0, b] / 2
        rank += (counts[0, b] + counts[1, b]) / 2
        miss = -counts[0, b] * hits / rank**2
        hit = miss + counts[0, b] / rank
        worth[0, b], worth[1, b] = hits / rank - passed_hit - hit / 2, -passed_miss - miss / 2
        passed_hit, passed_miss = passed_hit + hit, passed_miss + miss
        hits += counts[0, b] / 2
        rank += (counts[0, b] + counts[1, b]) / 2
    for i in range(haversines.size):
        if bins[i] >= 0:
            loss = worth[kind[i], bins[i]] - worth[kind[i], bins[i] + 1]
            force[i] += loss / _RANK_WIDTH / neighbours.size
