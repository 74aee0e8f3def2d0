"""Mixtures of Gaussian kernels, from a table of squared distances between points and centres."""

import numpy as np

from ..._typing import Array
from ..models.priors import normalize

_WIDTHS = np.geomspace(0.25, 4, 17)  # to try, relative to the distance to the nearest centre


def kernel_log_sums(squares: Array, width: float, dim: int, weights: Array | float = 1.0) -> Array:
    """Return the logarithm of the weighted sum of the kernels' densities at each point."""
    table = np.log(weights) - squares / (2 * width**2)
    return normalize(table)[1] - dim * np.log(np.sqrt(2 * np.pi) * width)


def likeliest_width(squares: Array, dim: int, floor: float = 1e-300) -> float:
    """Return the width under which the points are likeliest; `floor` bounds a squared distance."""
    widths = _WIDTHS * np.sqrt(max(squares.min(axis=1).mean(), floor) / dim)
    return float(max(widths, key=lambda width: kernel_log_sums(squares, width, dim).sum()))
