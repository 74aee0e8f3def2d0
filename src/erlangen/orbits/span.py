"""The affine subspace that a fit lives in, and the map to it from the input's coordinates."""

from dataclasses import dataclass

import numpy as np

from .._typing import Array


@dataclass(frozen=True, eq=False)
class Span:
    """The subspace ``x = center + scale * axes @ z``; the axes (n, k) are orthonormal."""

    center: Array
    axes: Array
    scale: float

    def offsets(self, rows: Array) -> Array:
        """Return the rows relative to the centre, in units of the scale."""
        offsets = rows - self.center
        offsets /= self.scale
        return offsets

    def reduce(self, rows: Array) -> Array:
        """Return the coordinates z of the nearest points of the subspace."""
        return (rows - self.center) @ (self.axes / self.scale)

    def embed(self, points: Array) -> Array:
        """Return the input's coordinates for points z."""
        return self.center + points @ (self.scale * self.axes.T)

    def squares(self, rows: Array, points: Array) -> Array:
        """Return the squared distance from each row to a point z, in units of the scale."""
        residuals = self.offsets(rows)
        residuals -= points @ self.axes.T
        return np.vecdot(residuals, residuals)
