"""Distances to a cloud of points, from each of some rows or from the farthest of them."""

import numpy as np

from ..._jit import compiled
from ..._neighbors import nearest
from ..._typing import Array
from ..data.chunks import map_rows

_TREE_DIM = 40  # in more columns, a matrix product is faster than a k-d tree
_CELL_BITS = 16  # the most cells of the grid, as a power of 2; NumPy sorts such numbers by radix
_POINTS_PER_CELL = 8  # if the cloud filled its box
_SAMPLE = 512  # points that give the grid its box, which few outliers can then stretch
_THINNING = 16  # about so many rows lie beyond the farthest of a subsample of one in so many
_MOST_TRIED = 256  # of a cell's points; so many cost as much as a search of the tree
_ROUGH = 10.0  # the slack of a first search; its bounds are far tighter than that allows


class ScaledCloud:
    """A cloud in units of its extent, so that squares stay in range, searched by products."""

    def __init__(self, cloud: Array) -> None:
        self._origin = np.array(cloud[0], dtype=float)
        self._points = np.subtract(cloud, self._origin, order="C")
        self._unit = max(self._points.max(), -self._points.min()) or 1.0
        self._points /= self._unit

    def distance(self, rows: Array) -> Array:
        """Return the distance from each row to the nearest point of the cloud."""
        return self._unit * map_rows(self._by_products, rows, shape=())

    def farthest(self, rows: Array) -> float:
        """Return the largest `distance`."""
        return float(self.distance(rows).max())

    def _scaled(self, rows: Array) -> Array:
        scaled = np.subtract(rows, self._origin, order="C")
        return np.divide(scaled, self._unit, out=scaled)

    def _by_products(self, rows: Array) -> Array:
        queries = self._scaled(rows)
        # The table of products loses half the digits of a small distance, so measure it again.
        closest = self._points[nearest(queries, self._points, 1)[0][:, 0]]
        return np.linalg.norm(queries - closest, axis=1)


class CloudTree(ScaledCloud):
    """A cloud in a k-d tree. Its points are ordered by a grid, to keep a search in the cache."""

    def __init__(self, cloud: Array) -> None:
        from scipy.spatial import KDTree

        super().__init__(cloud)
        sample = self._points[:: len(cloud) // _SAMPLE + 1]
        bits = int(np.clip(np.log2(len(cloud) / _POINTS_PER_CELL), 1, _CELL_BITS))
        # Each bit of a cell's number halves the side that is then the longest.
        extent, levels = np.ptp(sample, axis=0), np.ones(sample.shape[1], int)
        for _ in range(bits):
            levels[np.argmax(extent / levels)] *= 2
        self._grid = sample.min(axis=0), levels / np.where(extent > 0, extent, 1), levels
        cells = _cells(self._points, *self._grid)
        self._points = self._points.take(np.argsort(cells, kind="stable"), axis=0)
        self._starts = np.append(0, np.bincount(cells, minlength=2**bits).cumsum())
        self._tree = KDTree(self._points, leafsize=32, balanced_tree=False, compact_nodes=False)

    def distance(self, rows: Array) -> Array:
        queries, distances = self._scaled(rows), np.empty(len(rows))
        order = np.argsort(_cells(queries, *self._grid), kind="stable")
        distances[order] = self._tree.query(queries.take(order, axis=0))[0]
        return self._unit * distances

    def farthest(self, rows: Array) -> float:
        """Return the largest `distance`, with the early break of Taha and Hanbury (2015).

        A row drops out once any point is nearer to it than the farthest of a subsample is. Most
        find one in their own cell, and nearly all others in a rough search of the tree.
        """
        return self._unit * self._farthest(self._scaled(rows))

    def _farthest(self, queries: Array) -> float:
        reached = 0.0
        if len(queries) > _THINNING**2:
            reached = self._farthest(queries[::_THINNING].copy())
            cells = _cells(queries, *self._grid)
            order = np.argsort(cells, kind="stable")
            queries, cells = queries.take(order, axis=0), cells[order]
            queries = queries[_beyond(queries, cells, self._points, self._starts, reached)]
            queries = queries[self._tree.query(queries, eps=_ROUGH)[0] > reached]
        return float(self._tree.query(queries)[0].max(initial=reached))


def index_cloud(cloud: Array) -> ScaledCloud:
    """Prepare a cloud for the search that suits its number of columns."""
    return CloudTree(cloud) if cloud.shape[1] <= _TREE_DIM else ScaledCloud(cloud)


@compiled
def _cells(points: Array, corner: Array, scale: Array, levels: Array) -> Array:
    """Return the cell of each point. The outer cells reach to infinity."""
    cells = np.empty(len(points), np.uint16)
    for i in range(len(points)):
        cell = 0
        for axis in range(levels.size):
            level = (points[i, axis] - corner[axis]) * scale[axis]
            cell = cell * levels[axis] + int(min(max(level, 0), levels[axis] - 1))
        cells[i] = cell
    return cells


@compiled
def _beyond(queries: Array, cells: Array, points: Array, starts: Array, radius: float) -> Array:
    """Tell which queries find no point of their own cell within a radius."""
    beyond = np.ones(len(queries), np.bool_)
    for i, cell in enumerate(cells):
        for j in range(starts[cell], min(starts[cell + 1], starts[cell] + _MOST_TRIED)):
            squared = 0.0
            for axis in range(points.shape[1]):
                squared += (queries[i, axis] - points[np.uint64(j), axis]) ** 2
            if squared <= radius**2:
                beyond[i] = False
                break
    return beyond
