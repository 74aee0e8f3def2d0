"""Nearest neighbours among a few thousand points, and the bulk of a set of distances."""

import numpy as np

from .._typing import Array

_BLOCK = 2**18  # entries of a distance table that stay in cache
# Normal scores beyond which a distance is an outlier: three in a million of pure noise.
_OUTLYING = 4.5


def squared_distances(queries: Array, points: Array) -> Array:
    """Return the table of squared distances, shape (len(queries), len(points))."""
    table = queries @ (-2 * points.T)
    table += np.vecdot(points, points)
    table += np.vecdot(queries, queries)[:, None]
    return np.maximum(table, 0, out=table)


def closest(queries: Array, points: Array) -> Array:
    """Return the index of the point closest to each query, to single precision."""
    left = np.ones((len(queries), points.shape[1] + 1), dtype=np.float32)
    left[:, :-1] = np.clip(queries, -1e15, 1e15)
    right = np.vstack([points.T, -np.vecdot(points, points) / 2]).astype(np.float32)
    size = max(_BLOCK // len(points), 1)
    return np.concatenate(
        [(left[i : i + size] @ right).argmax(axis=1) for i in range(0, len(left), size)]
    )


def nearest(queries: Array, points: Array, count: int) -> tuple[Array, Array]:
    """Return the indices and distances of the nearest points to each query, nearest first."""
    count = min(count, len(points))
    size = max(_BLOCK // len(points), 1)
    indices, squares = [], []
    for start in range(0, len(queries), size):
        table = squared_distances(queries[start : start + size], points)
        rows = np.arange(len(table))[:, None]
        near = table.argpartition(count - 1, axis=1)[:, :count]
        near = near[rows, table[rows, near].argsort(axis=1)]
        indices.append(near)
        squares.append(table[rows, near])
    return np.concatenate(indices), np.sqrt(np.concatenate(squares))


def spacing(points: Array, count: int = 1, queries: int | None = None) -> Array:
    """Return the distance from each of the first points to its `count`-th nearest other."""
    return nearest(points[:queries], points, count + 1)[1][:, -1]


def median(values: Array) -> float:
    """Return the upper median, without the overhead of `numpy.median`."""
    middle = len(values) // 2
    return float(np.partition(values, middle)[middle])


def outlier_cut(squares: Array) -> float:
    """Return the squared distance beyond which a point does not belong to the bulk.

    The cube root of any scaled chi-squared variable is nearly normal (Wilson and Hilferty),
    so no count of dimensions is needed. The lower half, which outliers do not reach, gives the
    first scale; the quartiles of what that keeps give the second.
    """
    roots = np.sort(np.cbrt(squares))
    kept = len(roots)
    for upper in (0.5, 0.5, 0.75):
        low, middle, high = (roots[int(q * kept)] for q in (0.25, 0.5, upper))
        cut = middle + _OUTLYING * (high - low) / (2.698 * (upper - 0.25))
        kept = int(np.searchsorted(roots, cut, side="right"))
    return float(cut**3)
