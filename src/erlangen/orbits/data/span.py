"""The affine subspace that a fit lives in, and the map to it from the input's coordinates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..._typing import Array
from .chunks import pieces

_HUGE = 1e100  # offsets are held below this, so that the square of a fill value stays finite


@dataclass(frozen=True, eq=False)
class Span:
    """The subspace ``x = center + scale * (axes @ z)``; the axes (n, k) are orthonormal.

    `scale` is one number, or one for each column where their noise differs. Lengths are
    measured after dividing by it.
    """

    center: Array
    axes: Array
    scale: Any

    @cached_property
    def maps(self) -> Array:
        """The change of x with each coordinate of z, shape (k, n)."""
        return self.axes.T * self.scale

    @cached_property
    def duals(self) -> Array:
        """The change of z with each coordinate of x, shape (n, k)."""
        return (self.axes.T / self.scale).T

    def offsets(self, rows: Array) -> Array:
        """Return the rows relative to the centre, in units of the scale."""
        offsets = rows - self.center
        offsets *= 1 / self.scale
        return offsets

    def reduce(self, rows: Any) -> Array:
        """Return the coordinates z of the nearest points of the subspace."""
        points = np.concatenate([rows[some] @ self.duals for some in pieces(*rows.shape)])
        return np.clip(points - self.center @ self.duals, -_HUGE, _HUGE)

    def embed(self, points: Array) -> Array:
        """Return the input's coordinates for points z."""
        return self.center + points @ self.maps

    def completed(self, rows: Array, points: Array) -> Array:
        """Fill in each row's NaN from whichever of some points z is nearest in its known values."""
        missing = np.isnan(rows)
        if not missing.any():
            return rows
        offsets, pool = np.nan_to_num(self.offsets(rows)), points @ self.axes.T
        near = (~missing @ (pool**2).T - 2 * offsets @ pool.T).argmin(axis=1)
        return np.where(missing, self.embed(points[near]), rows)

    def squared_distances(self, rows: Array, points: Array) -> Array:
        """Return the squared distance from each row to a point z, in units of the scale."""
        residuals = self.offsets(rows)
        residuals -= points @ self.axes.T
        return np.einsum("ij,ij->i", residuals, residuals)
