"""Distances for compiled loops, as hyperbolic haversines ``sinh^2(d / 2)``.

The haversine rises with the distance, and follows from four numbers for each point by products
alone: ``(a b' - b a')^2 + (d c' - c d')^2``.
"""

import numpy as np

from .._jit import inlined
from .._typing import Array


def haversine_factors(r: Array, theta: Array) -> Array:
    """Return the rows ``(a, b, c, d)``, shape (n, 4), of polar points."""
    rise, root = np.exp(r / 2), np.sqrt(np.sinh(r))
    radial = [rise * np.sqrt(0.5), np.sqrt(0.5) / rise]
    return np.column_stack([*radial, root * np.cos(theta / 2), root * np.sin(theta / 2)])


@inlined
def haversine_terms(x: Array, i: int, y: Array, j: int) -> tuple[float, float]:
    """Return the radial and the angular term, whose squares sum to the `haversine`."""
    return x[i, 0] * y[j, 1] - x[i, 1] * y[j, 0], x[i, 3] * y[j, 2] - x[i, 2] * y[j, 3]


@inlined
def haversine(x: Array, i: int, y: Array, j: int) -> float:
    """Return ``sinh^2(d / 2)`` between the points with the factors ``x[i]`` and ``y[j]``."""
    radial, angular = haversine_terms(x, i, y, j)
    return radial**2 + angular**2
