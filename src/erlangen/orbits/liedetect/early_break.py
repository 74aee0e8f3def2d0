"""The compiled loop of the Hausdorff distance, apart so that small clouds do not load Numba."""

import numpy as np

from ..._jit import compiled
from ..._typing import Array

_MOST_TRIED = 256  # of a cell's points; so many cost as much as a search of the tree


@compiled
def beyond(queries: Array, cells: Array, points: Array, starts: Array, radius: float) -> Array:
    """Tell which queries find no point of their own cell within a radius."""
    is_beyond = np.ones(len(queries), np.bool_)
    for i, cell in enumerate(cells):
        for j in range(starts[cell], min(starts[cell + 1], starts[cell] + _MOST_TRIED)):
            squared = 0.0
            for axis in range(points.shape[1]):
                squared += (queries[i, axis] - points[np.uint64(j), axis]) ** 2
            if squared <= radius**2:
                is_beyond[i] = False
                break
    return is_beyond
