"""The true period of a cycle, whose strongest spectral line can be an overtone or an alias."""

import numpy as np

from ..._typing import Array
from ..data.columns import known_means
from ..inference.cycles import CLEAR, Cycle
from ..propose.lines import MIN_CYCLES

# Shares of a waveform's power. Between the two, a slower wave may be in step by coincidence.
_SLIGHT, _LEADING = 0.05, 0.4
_PRIMES = (2, 3, 5, 7, 11, 13)  # a weaker overtone than these would not be the best line


def is_overtone(ratio: float) -> bool:
    """Whether a line is a harmonic of a cycle, which then explains it, by their frequencies."""
    return ratio > 1.5 and abs(ratio / round(ratio) - 1) < 0.03


def fundamental(cycle: Cycle, values: Array) -> Cycle:
    """Return the shortest cycle, in step with a given one, that the values repeat with."""

    def scaled(factor: float) -> Cycle:
        return Cycle.at(values, cycle.timeline, factor * cycle.drift, factor * cycle.phases)

    powers = _powers(cycle)
    for k in range(len(powers), 1, -1):
        if _share_between(powers, k) < _SLIGHT:
            return scaled(k).settled(1)
    for k in (k for k in _PRIMES if k * cycle.period * MIN_CYCLES <= len(values)):
        if _share_between(_clear_powers(longer := scaled(1 / k)), k) > _SLIGHT:
            longer = longer.settled(k)  # the phases had taken up some of the slower wave
            if _share_between(_clear_powers(longer), k) > _LEADING:
                return fundamental(longer, values)
    return cycle


def _powers(cycle: Cycle) -> Array:
    """Return the power of each harmonic, as a share of its column's; shape (H, n)."""
    return np.abs(cycle.harmonics) ** 2 / (known_means(cycle.signal**2) + 1e-300)


def _clear_powers(cycle: Cycle) -> Array:
    """Return the same, or 0 where it does not stand above the noise beside it by Fisher's F."""
    length, counts = len(cycle.signal), (~np.isnan(cycle.signal)).sum(axis=0)
    chance = 4 * cycle.noise_powers * length / (counts**2 + 1e-300)
    bins = max(0.8 * length / cycle.period - 1, 1)
    limit = bins * np.expm1((CLEAR + np.log(chance.size)) / bins)
    return _powers(cycle) * (np.abs(cycle.harmonics) ** 2 > limit * chance)


def _share_between(powers: Array, k: int) -> float:
    """Return the share of some powers that lies in harmonics that are no multiple of k."""
    return float((powers.sum() - powers[k - 1 :: k].sum()) / (powers.sum() + 1e-300))
