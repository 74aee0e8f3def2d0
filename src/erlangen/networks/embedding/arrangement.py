"""Order the nodes around a circle so that links are short, from coarse communities to fine.

This is a multilevel scheme for the minimum logarithmic arrangement. The logarithm of a link's
angle is, up to constants, its hyperbolic length.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..._jit import compiled
from ..._typing import Array

# Only the most strongly attached nodes merge at each level; merging all at once gives worse orders.
_MERGED_SHARE = 0.3
# Attachments are perturbed by this much, or on a lattice all would tie and merge in one step.
_JITTER = 0.1
# Sweeps at each level; more do not improve the embeddings of the benchmark.
_SWEEPS = 10
# Angles below this many widths of a community are not resolved at its level.
_SOFTENING = 2.0
# In the first sweeps, each community also tries the places of a few of its neighbours.
_LEAPING_SWEEPS, _LEAPS = 4, 3
# At the last level with at most this many communities, whole runs of them are moved, this many
# times for each pair. Single moves cannot undo a circle that is folded or has a run reversed.
_COARSE, _TRIALS_PER_PAIR = 48, 3
# The search over runs measures angles in this many steps.
_TICKS = 1024


class _Level(NamedTuple):
    """The weights between communities, their numbers of nodes, and what each merges into."""

    links: sparse.csr_array
    size: Array
    parent: Array


def arrange(adjacency: sparse.csr_array, rng: np.random.Generator) -> Array:
    """Return equally spaced angles, shape (n,), for a graph without isolated nodes."""
    n = adjacency.shape[0]
    # A link to a hub says little about a node's angle.
    scale = sparse.diags_array(np.diff(adjacency.indptr) ** -0.5)
    weights = scale @ adjacency @ scale
    levels = _hierarchy(weights, rng)
    theta = 2 * np.pi * rng.random(levels[-1].parent.max() + 1)
    while levels:
        links, size, parent = levels.pop()
        width = size * 2 * np.pi / n
        theta = _spread(theta[parent], width)
        graph = links.indptr, links.indices, links.data, _SOFTENING * width
        for sweep in range(_SWEEPS):
            if sweep < _LEAPING_SWEEPS:
                _leap(*graph, theta, rng.random((theta.size, _LEAPS, 2)))
            _relax(*graph, theta)
            theta = _spread(theta, width)
        if parent.size <= _COARSE and (not levels or levels[-1].parent.size > _COARSE):
            theta = _spread(_reorder(links, width, theta, rng), width)
    return theta


def _hierarchy(links: sparse.csr_array, rng: np.random.Generator) -> list[_Level]:
    """Merge communities until no links are left; return the levels, the finest first."""
    volume, size, levels = links.sum(axis=1), np.ones(links.shape[0]), []
    while links.nnz:
        n, degree = links.shape[0], np.diff(links.indptr)
        rows, linked = np.repeat(np.arange(n), degree), np.flatnonzero(degree)
        # The weight between two communities, over what chance would give them.
        share = (1 + _JITTER * rng.random(n)) / volume
        attachment = links.data * share[rows] * share[links.indices]
        best = np.maximum.reduceat(attachment, links.indptr[linked])
        needed = np.maximum(best, np.quantile(best, 1 - _MERGED_SHARE, method="lower"))
        chosen = attachment >= np.repeat(needed, degree[linked])
        merges = sparse.csr_array(
            (attachment[chosen], (rows[chosen], links.indices[chosen])), (n, n)
        )
        parent = connected_components(merges, directed=False)[1]
        levels.append(_Level(links, size, parent))
        links = _contract(links, parent)
        volume, size = np.bincount(parent, volume), np.bincount(parent, size)
    return levels


def _contract(links: sparse.csr_array, community: Array) -> sparse.csr_array:
    """Return the total weights between different communities."""
    community = community.astype(np.int32)
    rows, columns = np.repeat(community, np.diff(links.indptr)), community[links.indices]
    between, size = rows != columns, community.max() + 1
    return sparse.csr_array((links.data[between], (rows[between], columns[between])), (size, size))


def _spread(theta: Array, width: Array) -> Array:
    """Keep the circular order, and give each community an arc of its own width."""
    order = np.argsort(theta % (2 * np.pi), kind="stable")
    spread = np.empty(theta.size)
    spread[order] = np.cumsum(width[order]) - width[order] / 2
    return spread


def _reorder(
    links: sparse.csr_array, width: Array, theta: Array, rng: np.random.Generator
) -> Array:
    """Return angles in a better circular order, found by moving and reversing random runs."""
    k, upper = width.size, sparse.triu(links, format="coo")
    start, length, travel, kind = rng.random((4, _TRIALS_PER_PAIR * k * k))
    length = 1 + (k**length / 2).astype(int)
    # A third of the runs are reversed in place, a third moved, and a third both.
    travel = (travel * (k - length) * (kind > 1 / 3)).astype(int)
    moves = np.column_stack([(start * k).astype(int), length, travel, kind < 2 / 3])
    cost = np.log(np.sin(np.pi * np.arange(_TICKS + 1) / _TICKS) + 1 / k)
    ticks = width * _TICKS / (2 * np.pi)
    order = _search(upper.row, upper.col, upper.data, cost, ticks, np.argsort(theta), moves)
    return np.argsort(order) / k


@compiled
def _search(
    first: Array,
    second: Array,
    weights: Array,
    cost: Array,
    ticks: Array,
    order: Array,
    moves: Array,
) -> Array:
    """Keep each move that lowers the links' `cost`. Before the first, it is that of `order`."""
    k, least = order.size, math.inf
    trial, place = order.copy(), np.zeros(k, np.int64)
    for move in range(-1, len(moves)):
        for i in range(k):
            trial[i] = order[i]
        if move >= 0:
            start, length, travel, reverse = moves[move]
            for i in range(length):
                offset = length - 1 - i if reverse else i
                trial[(start + travel + i) % k] = order[(start + offset) % k]
            for i in range(travel):
                trial[(start + i) % k] = order[(start + length + i) % k]
        filled = total = 0.0
        for node in trial:
            place[node] = int(filled + ticks[node] / 2)
            filled += ticks[node]
        for link in range(weights.size):
            # Unsigned indices spare the hot loop a check for negative ones.
            angle = place[np.uint32(first[link])] - place[np.uint32(second[link])]
            total += weights[link] * cost[np.uint32(abs(angle))]
        if total < least:
            least, order, trial = total, trial, order
    return order


@compiled
def _leap(
    indptr: Array, indices: Array, weights: Array, width: Array, theta: Array, draws: Array
) -> None:
    """Move each node beside a random neighbour, if that lowers the sum that `_relax` lowers."""
    for i in range(theta.size):
        degree, least, place = indptr[i + 1] - indptr[i], math.inf, theta[i]
        for leap in range(-1, _LEAPS if degree > 1 else -1):
            if leap >= 0:
                neighbour = indices[indptr[i] + int(draws[i, leap, 0] * degree)]
                place = theta[neighbour] + (draws[i, leap, 1] - 0.5) * width[i]
            total = 0.0
            for k in range(indptr[i], indptr[i + 1]):
                j = indices[k]
                angle = math.pi - abs(math.pi - abs(place - theta[j]))
                total += weights[k] * math.log(angle**2 + (width[i] + width[j]) ** 2)
            if total < least:
                least, theta[i] = total, place


@compiled
def _relax(indptr: Array, indices: Array, weights: Array, width: Array, theta: Array) -> None:
    """Move each node by one reweighted mean, which lowers ``sum w log(angle^2 + width^2)``."""
    for i in range(theta.size):
        pull = stiffness = 0.0
        for k in range(indptr[i], indptr[i + 1]):
            j = indices[k]
            angle = theta[j] - theta[i]
            angle -= 2 * math.pi * np.rint(angle / (2 * math.pi))
            spring = weights[k] / (angle**2 + (width[i] + width[j]) ** 2)
            pull += spring * angle
            stiffness += spring
        if stiffness > 0:
            theta[i] += pull / stiffness
