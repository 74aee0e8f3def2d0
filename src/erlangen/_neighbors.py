"""Distances and nearest neighbours among a few thousand points, by matrix products."""

import numpy as np

from ._typing import Array

_BLOCK = 2**17  # entries of a distance table that stay in cache
_FEW = 24  # so few minima are found faster one by one than by a partition


def squared_distances(queries: Array, points: Array, dtype: type = float) -> Array:
    """Return the table of squared distances, shape (len(queries), len(points))."""
    left, right = _factors(queries, points, dtype)
    return np.abs(table := left @ right, out=table)  # rounding can make a zero negative


def _factors(queries: Array, points: Array, dtype: type = float) -> tuple[Array, Array]:
    """Return two matrices whose product is the table of squared distances."""
    k = points.shape[1]
    left: Array = np.ones((len(queries), k + 2), dtype)
    right: Array = np.ones((k + 2, len(points)), dtype)
    left[:, :k], left[:, k] = queries, np.vecdot(queries, queries)
    right[:k], right[k + 1] = -2 * points.T, np.vecdot(points, points)
    return left, right


def closest(queries: Array, points: Array) -> Array:
    """Return the index of the point closest to each query, to single precision."""
    k = points.shape[1]
    left = np.ones((len(queries), k + 1), dtype=np.float32)
    right = np.empty((k + 1, len(points)), dtype=np.float32)
    left[:, :k] = queries.clip(-1e15, 1e15)
    right[:k], right[k] = -2 * points.T, np.vecdot(points, points)
    size = max(_BLOCK // len(points), 16)
    return np.concatenate(
        [(left[i : i + size] @ right).argmin(axis=1) for i in range(0, len(left), size)]
    )


def nearest(queries: Array, points: Array, count: int) -> tuple[Array, Array]:
    """Return the indices and distances of the nearest points to each query, nearest first."""
    count = min(count, len(points))
    size = max(_BLOCK // len(points), 16)
    left, right = _factors(queries, points)
    indices, squares = np.empty((len(left), count), dtype=int), np.empty((len(left), count))
    for start in range(0, len(left), size):
        table = left[start : start + size] @ right
        rows, some = np.arange(len(table)), slice(start, start + size)
        if count <= _FEW:
            for rank in range(count):
                indices[some, rank] = near = table.argmin(axis=1)
                cells = rows * len(points) + near
                squares[some, rank] = table.take(cells)
                table.put(cells, np.inf)
        else:
            near = table.argpartition(count - 1, axis=1)[:, :count]
            near = near[rows[:, None], table[rows[:, None], near].argsort(axis=1)]
            indices[some], squares[some] = near, table[rows[:, None], near]
    return indices, np.sqrt(np.abs(squares))


def spacing(points: Array, count: int = 1, queries: int | None = None) -> Array:
    """Return the distance from each of the first points to its `count`-th nearest other."""
    return nearest(points[:queries], points, count + 1)[1][:, -1]
