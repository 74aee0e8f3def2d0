"""Whitened coordinates on the affine subspace that data span."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._typing import Array

# A column is a linear function of others if they leave less than this share of its spread, as
# they do when it was saved with six digits.
DEPENDENT = 1e-5
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Chart:
    """Coordinates ``z = (x - center) @ whiten`` of unit covariance, with ``x = center + z @ lift``.

    Only the first linearly independent columns of x enter z, which keeps formulas in them short.
    """

    center: Array
    whiten: Array
    lift: Array

    @classmethod
    def of(cls, points: Array) -> Self:
        """Return the chart of some points, shape (N, n)."""
        center = points.mean(axis=0)
        factor = np.asarray(np.linalg.qr(points - center, mode="r")) / np.sqrt(len(points))
        spreads = np.linalg.norm(factor, axis=0)
        axes, kept = np.empty((len(factor), 0)), []
        for column in np.flatnonzero(spreads > _ROUNDING * np.abs(center)):
            rest = factor[:, column] - axes @ (axes.T @ factor[:, column])
            if np.linalg.norm(rest) > DEPENDENT * spreads[column]:
                rest -= axes @ (axes.T @ rest)
                axes = np.column_stack([axes, rest / np.linalg.norm(rest)])
                kept.append(column)
        lift = axes.T @ factor
        whiten = np.zeros(lift.T.shape)
        whiten[kept] = np.linalg.inv(lift[:, kept])
        return cls(center, whiten, lift)

    @property
    def rank(self) -> int:
        """The number of coordinates."""
        return len(self.lift)

    @property
    def spreads(self) -> Array:
        """The standard deviation of each column, or 1 for a constant one."""
        spreads = np.linalg.norm(self.lift, axis=0)
        return np.where(spreads > _ROUNDING * np.abs(self.center), spreads, 1.0)

    def coordinates(self, points: Array) -> Array:
        """Return the coordinates of points."""
        return (points - self.center) @ self.whiten
