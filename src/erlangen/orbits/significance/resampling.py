"""Sign flips and the studentised bootstrap, on single rows or on blocks of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..._parallel import seeded_map
from ..._pvalues import exceedance
from ..._typing import Array
from .hollow import excess

_BATCH = 500  # resamples in one task
_MAX_UNITS = 1000  # the mean of more is as good as normal, so they are pooled first
_TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Mean:
    """A sample mean, its standard error, and draws of its error divided by the standard error."""

    value: float
    error: float
    pivots: Array

    def interval(self, level: float) -> Array:
        """Return the ends of an equal-tailed confidence interval."""
        ends = np.quantile(self.pivots, [(1 + level) / 2, (1 - level) / 2])
        return self.value - self.error * ends

    def pvalue(self, bound: float) -> float:
        """Return the p-value of the null that the true mean is at most `bound`."""
        return float(exceedance(self.value - bound, self.error * self.pivots))


@dataclass(frozen=True, eq=False)
class Resampler:
    """Resamples consecutive blocks of rows; `options` are those of `seeded_map`."""

    block_size: int
    n_resamples: int
    options: dict[str, Any]

    def sign_test(self, contrasts: Array) -> tuple[float, float, Array]:
        """Test that the mean is at most 0; return the p-value, the statistic and its null draws.

        For independent rows with contrasts of -1, 0 and 1, this is the exact sign test.
        """
        sums = _block_sums(contrasts, len(contrasts) // self.block_size)
        sizes, counts = np.unique(np.abs(sums), return_counts=True)
        statistic, null = float(excess(sums)), self._draw(partial(_flipped, sizes, counts))
        return float(exceedance(statistic, null)), statistic, null

    def mean(self, values: Array) -> Mean:
        """Return the mean of values with its bootstrap distribution."""
        count = min(len(values) // self.block_size, _MAX_UNITS)
        sizes = _block_sums(np.ones(len(values)), count)
        deviations = _block_sums(values - values.mean(), count) / sizes.mean()
        error = float(deviations.std(ddof=1) / np.sqrt(count))
        pivots = self._draw(partial(_pivots, deviations / (error or 1.0)))
        return Mean(float(values.mean()), error, pivots)

    def _draw(self, function: Callable[[int, np.random.Generator], Array]) -> Array:
        sizes = np.diff([*range(0, self.n_resamples, _BATCH), self.n_resamples])
        return np.concatenate(seeded_map(function, sizes.tolist(), **self.options))


def _block_sums(values: Array, count: int) -> Array:
    """Cut values into `count` runs of nearly equal length, and add up each."""
    return np.add.reduceat(values, np.arange(count) * len(values) // count)


def _flipped(sizes: Array, counts: Array, n: int, rng: np.random.Generator) -> Array:
    """Draw the excess of terms with random signs; terms of one size need one binomial draw."""
    positive = rng.binomial(counts, 0.5, (n, len(counts)))
    return (2 * positive - counts) @ sizes / np.sqrt(max(counts @ sizes**2, 1))


def _pivots(deviations: Array, n: int, rng: np.random.Generator) -> Array:
    drawn = rng.choice(deviations, (n, len(deviations)))
    errors = drawn.std(axis=1, ddof=1) / np.sqrt(len(deviations))
    return drawn.mean(axis=1) / np.maximum(errors, _TIE)
