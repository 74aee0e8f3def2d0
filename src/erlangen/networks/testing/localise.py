"""Which links and nodes differ between two groups of networks on the same nodes.

Each is judged against the largest statistic of its kind in every relabelling, which bounds the
chance of naming any by mistake (Westfall and Young, 1993).
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._parallel import seeded_map
from ..._progress import reporting
from ..._pvalues import exceedance
from ..._typing import Array
from ..matching import LinkTable
from .permutations import Relabellings, unit_columns

# A task multiplies about this many pairs of numbers, and holds this many correlations at once.
_TASK_WORK, _CHUNK = 10**10, 2**20
# Past this p-value no node is named at any usual level, and the rest are judged in one step.
_LAST_STEP = 0.25
# Sums of unit columns shorter than this have cancelled.
_CANCELLED = 1e-3


class Localisation(NamedTuple):
    """Adjusted p-values, and statistics for the whole, each with a row for each relabelling."""

    node_pvalues: Array
    link_pvalues: Array
    statistics: tuple[Array, ...]


def localise(
    table: LinkTable, labels: Relabellings, n_jobs: int | None, progress: bool
) -> Localisation:
    """Test every link and every node."""
    n, m = len(table.nodes), len(table.ends)
    weights = table.compressed(slice(None))
    # With these signs, a link that grows stronger rises, whether it is positive or negative.
    signs = np.where(weights.sum(axis=0) < 0, np.float32(-1), np.float32(1))
    columns = labels.standardise(weights) * signs
    del weights
    varying = np.flatnonzero(columns.any(axis=0))
    ends = table.ends[varying].T.ravel(), np.tile(varying, 2)
    incidence = sparse.csr_array((np.ones(2 * varying.size, np.float32), ends), (n, m))
    links_at = np.split(incidence.indices, incidence.indptr[1:-1])
    task = incidence.indptr[1:].astype(int) * labels.contrasts.size // _TASK_WORK
    parts = seeded_map(
        partial(_scan, contrasts=labels.contrasts),
        ([columns[:, links_at[i]] for i in np.flatnonzero(task == t)] for t in np.unique(task)),
        rng=0,
        n_jobs=n_jobs,
        progress=progress,
        description="Permuting",
    )
    largest = np.max([largest for largest, _ in parts], axis=0)
    sum_squares = np.concatenate([sum_squares for _, sum_squares in parts])
    total = sum_squares.sum(axis=0, dtype=float)
    link_pvalues = exceedance(np.abs(labels.contrasts[0] @ columns), largest[1:])
    with reporting("Naming nodes", progress):
        node_pvalues, strongest = _step_down(table.ends, incidence, columns, sum_squares, labels)
    return Localisation(node_pvalues, link_pvalues, (largest, total, strongest))


def _scan(nodes: list[Array], _: np.random.Generator, *, contrasts: Array) -> tuple[Array, Array]:
    """Return the largest correlation of these nodes' links, and each node's sum of squares."""
    largest = np.zeros(len(contrasts), np.float32)
    sum_squares = np.zeros((len(nodes), len(contrasts)), np.float32)
    for total, columns in zip(sum_squares, nodes, strict=True):
        step = max(_CHUNK // max(columns.shape[1], 1), 1)
        for start in range(0, len(contrasts), step):
            rows = slice(start, start + step)
            squares = np.square(columns.T @ contrasts[rows].T)
            total[rows] = squares.sum(axis=0)
            largest[rows] = np.maximum(largest[rows], squares.max(axis=0, initial=0))
    return np.sqrt(largest), sum_squares


def _step_down(
    ends: Array,
    incidence: sparse.csr_array,
    columns: Array,
    sum_squares: Array,
    labels: Relabellings,
) -> tuple[Array, Array]:
    """Return the nodes' p-values, and their largest score in each relabelling.

    A node that changes takes one link of each neighbour with it. So the most different node is
    named first, and its links no longer count for the others.
    """
    count, sums = np.diff(incidence.indptr), incidence @ columns.T
    scores = _node_scores(sums, sum_squares, labels)
    strongest, pvalues, floor = scores.max(axis=0), np.ones(count.size), 0.0
    while (left := np.flatnonzero(count > 0)).size:
        pvalues[left] = np.maximum(exceedance(scores[left, 0], scores[left, 1:].max(axis=0)), floor)
        node = left[np.argmax(scores[left, 0])]
        floor, count[node] = pvalues[node], 0
        if floor > _LAST_STEP:
            break
        links = incidence.indices[incidence.indptr[node] : incidence.indptr[node + 1]]
        others = ends[links].sum(axis=1) - node
        links, others = links[count[others] > 0], others[count[others] > 0]
        touched, which = np.unique(others, return_inverse=True)
        shape = touched.size, links.size
        collect = sparse.csr_array(
            (np.ones(links.size, np.float32), (which, np.arange(links.size))), shape
        )
        sums[touched] -= collect @ columns[:, links].T
        sum_squares[touched] -= collect @ np.square(columns[:, links].T @ labels.contrasts.T)
        count[touched] -= np.bincount(which)
        scores[touched] = _node_scores(sums[touched], sum_squares[touched], labels)
        pvalues[touched] = 1
    return pvalues, strongest


def _node_scores(sums: Array, sum_squares: Array, labels: Relabellings) -> Array:
    """Return the larger normal score: of a node's links changing together, or each its own way."""
    together = np.abs(unit_columns(sums.T, _CANCELLED).T @ labels.contrasts.T) * labels.rank**0.5
    # A sum of squares has a nearly normal cube root (Wilson and Hilferty, 1931).
    apart = np.cbrt(sum_squares)
    apart -= apart.mean(axis=1, keepdims=True)
    draws = len(labels.contrasts)
    return np.maximum(together, unit_columns(apart.T, _CANCELLED * draws**0.5).T * draws**0.5)
