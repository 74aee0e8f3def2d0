"""The slowest functions of a recording, which see through any warp of its states.

Diffusion on a group commutes with the group, so its eigenfunctions are matrix coefficients,
whatever map lies between the group and the data (compare Wiskott and Sejnowski's slow features).
"""

import numpy as np

from ..._neighbors import spacing, squared_distances
from ..._typing import Array
from ..data.bulk import median
from ..data.timeline import Timeline, gaussian_window
from .neighborhoods import cell_means

_BUMPS = 300
_ROWS_PER_BUMP = 20
_MAX_PAIRS = 20_000


def best_window(points: Array, timeline: Timeline) -> float | None:
    """Return the width of the Gaussian window that best predicts a slot from those around it.

    None means that neighbours in time say next to nothing about each other.
    """
    errors = {}
    for width in 0.5 * 2.0 ** np.arange(max(np.log2(len(timeline) / 100), 1)):
        own = 1 / gaussian_window(width, round(4 * width)).sum()  # the slot's share of its mean
        errors[width] = np.nanmean((points - timeline.smooth(points, width)) ** 2) / (1 - own) ** 2
        if errors[width] > min(errors.values()):
            break
    best = min(errors, key=lambda width: errors[width])
    return float(best) if errors[best] < 0.98 * np.nanmean(points**2) else None


def slow_functions(points: Array, timeline: Timeline, lag: int, rows: Array, count: int) -> Array:
    """Return the slowest `count` functions at some slots, each with unit variance.

    They minimise the mean squared change over `lag` slots, among sums of Gaussian bumps.
    """
    from scipy.linalg import eigh

    firsts = np.flatnonzero(timeline.joined(lag))
    firsts = firsts[:: len(firsts) // _MAX_PAIRS + 1]
    centers = cell_means(points[rows], min(_BUMPS, len(firsts) // _ROWS_PER_BUMP + count + 2))[0]
    width = median(spacing(centers, 4))

    def bumps(slots: Array) -> Array:
        table = squared_distances(points[slots], centers).astype(np.float32)
        table = np.exp(np.maximum((table.min(axis=1, keepdims=True) - table) / width**2, -30))
        return table / table.sum(axis=1, keepdims=True)

    before = bumps(firsts)
    changes, mean = bumps(firsts + lag) - before, before.mean(axis=0)
    before -= mean
    speeds, spreads = (table.T @ table for table in (changes, before))
    ridge = 1e-4 * np.trace(speeds) / len(speeds) * np.eye(len(speeds))
    vectors = eigh(spreads.astype(float), speeds + ridge)[1][:, : -count - 1 : -1]
    values = (bumps(rows) - mean) @ vectors
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
