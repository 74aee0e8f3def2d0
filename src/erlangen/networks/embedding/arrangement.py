"""Order the nodes around a circle so that links are short, from coarse communities to fine.

This is a multilevel scheme for the minimum logarithmic arrangement. The logarithm of a link's
angle is, up to constants, its hyperbolic length.
"""

import math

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


def arrange(adjacency: sparse.csr_array, rng: np.random.Generator) -> Array:
    """Return equally spaced angles, shape (n,), for a graph without isolated nodes."""
    n = adjacency.shape[0]
    # A link to a hub says little about a node's angle.
    scale = sparse.diags_array(np.diff(adjacency.indptr) ** -0.5)
    weights = scale @ adjacency @ scale
    parents = _hierarchy(weights, rng)
    theta = 2 * np.pi * rng.random(parents[-1].max() + 1)
    while parents:
        parent = parents.pop()
        community = np.arange(parent.size)
        for finer in reversed(parents):
            community = community[finer]
        # Contracting again costs a little time, but only one level is ever held in memory.
        links, width = _contract(weights, community), np.bincount(community) * 2 * np.pi / n
        theta = _spread(theta[parent], width)
        for _ in range(_SWEEPS):
            _relax(links.indptr, links.indices, links.data, _SOFTENING * width, theta)
            theta = _spread(theta, width)
    return theta


def _hierarchy(links: sparse.csr_array, rng: np.random.Generator) -> list[Array]:
    """Merge communities until no links are left; return each level's map to the next."""
    volume, parents = links.sum(axis=1), []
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
        links, volume = _contract(links, parent), np.bincount(parent, volume)
        parents.append(parent)
    return parents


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
