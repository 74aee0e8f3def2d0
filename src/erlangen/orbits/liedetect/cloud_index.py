"""Distances to a cloud of points, from each of some rows or from the farthest of them."""

import numpy as np

from ..._neighbors import nearest
from ..._typing import Array
from ..data.chunks import map_rows

_TREE_DIM = 40  # in more columns, a matrix product is faster than a k-d tree
_CELL_BITS = 16  # the most cells of the grid, as a power of 2; NumPy sorts such numbers by radix
_POINTS_PER_CELL = 8  # if the cloud filled its box
_SAMPLE = 512  # points that give the grid its box, which few outliers can then stretch
_THINNING = 16  # about so many rows lie beyond the farthest of a subsample of one in so many
_IN_CACHE = 2**12  # rows
_MANY = 2**16  # rows, for which a compiled loop is worth loading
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
        self._corner, self._levels = sample.min(axis=0), levels
        self._sides = np.where(extent > 0, extent, 1) / levels
        cells = self._cells(self._points)
        self._points = self._points.take(np.argsort(cells, kind="stable"), axis=0)
        self._starts = np.append(0, np.bincount(cells, minlength=2**bits).cumsum())
        self._tree = KDTree(self._points, leafsize=32, balanced_tree=False)

    def distance(self, rows: Array) -> Array:
        queries, distances = self._scaled(rows), np.empty(len(rows))
        order = np.argsort(self._cells(queries), kind="stable")
        distances[order] = self._tree.query(queries.take(order, axis=0))[0]
        return self._unit * distances

    def farthest(self, rows: Array) -> float:
        """Return the largest `distance`, with the early break of Taha and Hanbury (2015).

        A row drops out once any point is nearer to it than the farthest of a subsample is. Most
        find one in their own cell, and nearly all others in a rough search of the tree.
        """
        return float(self._unit * self._farthest(self._scaled(rows)))

    def _farthest(self, queries: Array) -> float:
        reached = 0.0
        if len(queries) > _THINNING**2:
            reached = self._farthest(queries[::_THINNING].copy())
            cells = self._cells(queries)
            order = np.argsort(cells, kind="stable")
            queries = queries.take(order, axis=0)
            if len(queries) > _MANY:
                from .early_break import beyond

                queries = queries[
                    beyond(queries, cells[order], self._points, self._starts, reached)
                ]
            queries = queries[self._tree.query(queries, eps=_ROUGH)[0] > reached]
        return float(self._tree.query(queries)[0].max(initial=reached))

    def _cells(self, points: Array) -> Array:
        """Return the cell of each point. The outer cells reach to infinity."""
        cells, strides = np.empty(len(points), np.uint16), self._levels.cumprod() / self._levels
        for start in range(0, len(points), _IN_CACHE):
            levels = (points[start : start + _IN_CACHE] - self._corner) / self._sides
            cells[start : start + _IN_CACHE] = np.floor(levels.clip(0, self._levels - 1)) @ strides
        return cells


def index_cloud(cloud: Array) -> ScaledCloud:
    """Prepare a cloud for the search that suits its number of columns."""
    return CloudTree(cloud) if cloud.shape[1] <= _TREE_DIM else ScaledCloud(cloud)
