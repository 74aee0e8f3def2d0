"""The middle and the bulk of a set of distances."""

import numpy as np

from ..._typing import Array

# Normal scores beyond which a distance is an outlier: three in a million of pure noise.
_OUTLYING = 4.5


def median(values: Array) -> float:
    """Return the upper median, without the overhead of `numpy.median`."""
    middle = len(values) // 2
    return float(np.partition(values, middle)[middle])


def outlier_cut(squares: Array) -> float:
    """Return the squared distance beyond which a point does not belong to the bulk.

    The cube root of any scaled chi-squared variable is nearly normal (Wilson and Hilferty),
    so no count of dimensions is needed. The lower half, which outliers do not reach, gives the
    first scale; the quartiles of what that keeps give the second.
    """
    roots = np.sort(np.cbrt(squares))
    kept = len(roots)
    for upper in (0.5, 0.5, 0.75):
        low, middle, high = (roots[int(q * kept)] for q in (0.25, 0.5, upper))
        cut = middle + _OUTLYING * (high - low) / (2.698 * (upper - 0.25))
        kept = int(roots.searchsorted(cut, side="right"))
    return float(cut**3 * (1 + 1e-9))  # so that rounding cannot exclude ties
