"""Propose cycles: lines in the spectrum of a recording that are not the resonance of noise.

A Gaussian process can ring at one frequency too. But its amplitude wanders through zero, so its
states fill a disc; those of a cycle keep to the rim.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._typing import Array
from ..data.timeline import Timeline
from ..inference.cycles import WINDOW, demodulated, detrended

MIN_CYCLES = 4
_WIDTHS = (0.0, 0.04, 0.12)  # half-widths of a line, relative to its frequency
_LEVEL = 0.003  # the chance that a smooth spectrum shows a sharp line anywhere
_STEADY = 0.3  # the relative variance of the squared amplitude: 0 on a circle, 1 for a Gaussian
_MOST_LINES = 8


class Line(NamedTuple):
    """A frequency in radians a slot, and a signal's complex amplitude there in a moving window."""

    drift: float
    amplitudes: Array
    window: float


def _bridged(series: Array) -> Array:
    """Fill the holes of each series by straight lines, and take off its straight-line trend."""
    steps, filled = np.arange(len(series)), np.zeros(series.shape)
    for column, known in enumerate(~np.isnan(series.T)):
        if known.any():
            filled[:, column] = np.interp(steps, steps[known], series[known, column])
    ramp = steps - steps.mean()
    return filled - filled.mean(axis=0) - np.outer(ramp, ramp @ filled / (ramp @ ramp + 1e-300))


def _periodogram(series: Array, timeline: Timeline) -> tuple[Array, int]:
    """Return the mean periodogram of the long stretches, and how many went into it."""
    longest = max(some.stop - some.start for some in timeline.stretches)
    kept = [some for some in timeline.stretches if some.stop - some.start > longest / 2]
    total = 0.0
    for some in kept:
        part = _bridged(series[some])
        tapered = part * np.hanning(len(part))[:, None]
        total = total + np.abs(np.fft.rfft(tapered, longest, axis=0)) ** 2
    return np.asarray(total), len(kept)


def _log_pvalues(power: Array, repeats: int, width: float) -> tuple[Array, Array]:
    """Compare bands with both their flanks, by Fisher's F. Returns bins, and values (bins, n)."""
    from scipy.special import fdtrc

    bins = np.arange(MIN_CYCLES, len(power) * 9 // 10)
    if width:
        count = round(3 / width * np.log(len(power)))
        bins = np.unique(np.geomspace(1 / width, len(power), count).astype(int))
        bins = bins[(bins >= 1 / width) & (bins * (1 + 2 * width) < len(power) - 2)]
    half = np.floor(width * bins).astype(int)
    gap = half + half // 2 + 2  # the taper spreads a line over its neighbours
    span = np.clip(2 * half, 12, bins // 3 + 1) if width else np.clip(bins // 3 + 1, 2, 16)
    sums = np.cumsum(power[::-1], axis=0)[::-1]  # from the weak end, so that rounding spares it
    sums = np.vstack([sums, np.zeros(power.shape[1])])

    def mean(low: Array, high: Array) -> tuple[Array, Array]:
        low, high = np.clip(low, 1, len(power) - 1), np.clip(high, 1, len(power) - 1) + 1
        return (sums[low] - sums[high]) / (high - low)[:, None], high - low

    peak, size = mean(bins - half, bins + half)
    below, first = mean(bins - gap - span + 1, bins - gap)
    above, second = mean(bins + gap, bins + gap + span - 1)
    flanks = np.maximum(below, above)
    if not width:  # the skirts of a resonance stand above the far flanks; those of a line do not
        skirts = mean(bins - gap - 2, bins - gap)[0] + mean(bins + gap, bins + gap + 2)[0]
        flanks = np.maximum(flanks, skirts / 2)
    ratios = peak / (flanks + 1e-24 * power.max(axis=0) + 1e-300)
    # Under a Hann taper, each further bin adds about one degree of freedom.
    freedom = [repeats * (count[:, None] + 1) for count in (size, first + second + 1)]
    values = np.zeros(ratios.shape)
    rows, columns = np.nonzero(ratios > 2)
    values[rows, columns] = np.log(
        fdtrc(freedom[0][rows, 0], freedom[1][rows, 0], ratios[rows, columns]) + 1e-300
    )
    return bins, values + np.log(max(len(bins), 1) * power.shape[1])


def _is_steady(amplitudes: Array, *, broad: bool) -> bool:
    """Whether a complex amplitude keeps its size as that of a Gaussian process would not.

    Of m independent draws, the excess kurtosis is below x with a chance of about x^((m - 1) / 2).
    """
    from scipy.fft import next_fast_len

    squares, size = np.abs(amplitudes) ** 2, next_fast_len(len(amplitudes))
    power = np.abs(np.fft.fft(amplitudes, size)) ** 2
    draws = 2 * power.sum() ** 2 / (power**2).sum() * len(amplitudes) / size
    limit = np.clip(_LEVEL ** (2 / draws), 0.08, _STEADY) if broad else _STEADY
    return bool(squares.var() < limit * squares.mean() ** 2)


def spectral_lines(series: Array, timeline: Timeline, *, assume: bool = False) -> Iterator[Line]:
    """Yield the frequencies at which some of the series (L, n) repeat, sharp lines first.

    A line one bin wide keeps its phase through the recording, which no resonance does. A broader
    one needs a steady amplitude as well. To `assume` a cycle is to take the likeliest regardless.
    """
    power, repeats = _periodogram(series, timeline)
    length = max(some.stop - some.start for some in timeline.stretches)
    peaks = []
    for width in _WIDTHS if len(power) > 3 * MIN_CYCLES else ():
        bins, values = _log_pvalues(power, repeats, width)
        best = values.min(axis=1, initial=np.inf)
        passing = len(best) if assume else np.count_nonzero(best < np.log(10 * _LEVEL))
        for index in np.argsort(best)[: min(passing, 200)]:
            sharp = not width and best[index] < np.log(_LEVEL)
            peaks.append((not sharp, best[index], bins[index], width, values[index].argmin()))

    tried: list[float] = []
    for broad, _, center, width, column in sorted(peaks):
        if len(tried) == _MOST_LINES or any(abs(center / other - 1) < 0.2 for other in tried):
            continue
        tried.append(center)
        near = center + np.arange(-round(width * center) - 1, round(width * center) + 2)
        drift = 2 * np.pi / length * float(np.average(near, weights=power[near, column] + 1e-300))
        period = 2 * np.pi / drift
        signal = detrended(series[:, [column]], timeline, period)
        # The window lengthens until it has averaged the noise away.
        windows = WINDOW * period * 3.0 ** np.arange(2 if broad else 8)
        for window in windows[: 1 if broad and 25 * period > length * repeats else None]:
            amplitudes = demodulated(signal, timeline, drift, window)[:, 0]
            if assume or _is_steady(amplitudes[timeline.slots], broad=broad):
                yield Line(drift, amplitudes, window)
                break
