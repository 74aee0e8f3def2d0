"""P-values from draws under the null, and their adjustment for many tests."""

from numbers import Real

import numpy as np

from ._checks import integer
from ._errors import InputError
from ._typing import Array

MAX_RESAMPLES = 2_000_000
# Statistics this close are tied, as mirrored permutations are up to rounding in single precision.
_TIE = 1e-5


def exceedance(observed: Array | float, null: Array) -> Array:
    """Return the share of draws that reach each observed value, which counts as a draw itself."""
    return (1 + null.size - np.searchsorted(np.sort(null), _least_tie(observed))) / (1 + null.size)


def pvalue(statistics: Array) -> float:
    """Return the p-value of the first of `statistics`, given that the others are null draws."""
    below = int(np.count_nonzero(statistics < _least_tie(statistics[0])))
    return (statistics.size - below) / statistics.size


def _least_tie(observed: Array | float) -> Array:
    return observed - _TIE * np.abs(observed) - _TIE**2


def adjust_pvalues(pvalues: Array, adjust: str) -> Array:
    """Return Holm's or Benjamini and Hochberg's adjusted p-values."""
    if adjust == "bh":
        from scipy.stats import false_discovery_control

        return false_discovery_control(pvalues)
    order = np.argsort(pvalues)
    steps = np.maximum.accumulate(pvalues[order] * np.arange(pvalues.size, 0, -1))
    return np.minimum(steps, 1)[np.argsort(order)]


def resample_count(n_resamples: int) -> int:
    """Validate a number of null draws."""
    return integer(n_resamples, "n_resamples", 1, MAX_RESAMPLES)


def check_level(level: float, name: str = "level") -> None:
    """Validate a significance or confidence level."""
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise InputError(f"{name} must lie between 0 and 1, not {level!r}.")
