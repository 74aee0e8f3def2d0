"""The affine subspace that a fit lives in, and the map to it from the input's coordinates."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._typing import Array
from .chunks import pieces


@dataclass(frozen=True, eq=False)
class Span:
    """The subspace ``x = center + scale * axes @ z``; the axes (n, k) are orthonormal."""

    center: Array
    axes: Array
    scale: float

    def offsets(self, rows: Array) -> Array:
        """Return the rows relative to the centre, in units of the scale."""
        offsets = rows - self.center
        offsets *= 1 / self.scale
        return offsets

    def reduce(self, rows: Any) -> Array:
        """Return the coordinates z of the nearest points of the subspace."""
        maps = self.axes / self.scale
        return (
            np.concatenate([rows[some] @ maps for some in pieces(*rows.shape)]) - self.center @ maps
        )

    def embed(self, points: Array) -> Array:
        """Return the input's coordinates for points z."""
        return self.center + points @ (self.scale * self.axes.T)

    def squares(self, rows: Array, points: Array) -> Array:
        """Return the squared distance from each row to a point z, in units of the scale."""
        residuals = self.offsets(rows)
        residuals -= points @ self.axes.T
        return np.vecdot(residuals, residuals)
