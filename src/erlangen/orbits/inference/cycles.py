"""The phase of a periodic signal that rides on a trend, with noise correlated in time.

Demodulation at the fundamental gives a first phase. Each harmonic of the waveform then sharpens
it in turn, which matters where the signal is a narrow spike.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..._typing import Array
from ...groups import SO2
from ..data.timeline import Timeline
from ..models.model import Model
from ..models.priors import Grid, Motion
from .fourier import CIRCLE, smoothest
from .smoothing import path_variances, smooth_step

_MAX_HARMONICS = 48
_GRID = Grid(SO2, 2048)  # straight lines between nodes miss 0.3% of the last harmonic
_TREND = 0.6  # periods: a Gaussian window this wide keeps a thousandth of the fundamental
CLEAR = 8.0  # times the power that chance gives a harmonic, which passes once in 3,000
WINDOW = 0.7  # periods, of the shortest window of a demodulation


def detrended(values: Array, timeline: Timeline, period: float) -> Array:
    """Remove from each slot what changes more slowly than a cycle."""
    return values - timeline.smooth(values, _TREND * period)


def demodulated(signal: Array, timeline: Timeline, drift: float, width: float) -> Array:
    """Return the complex amplitude (L, n) of signals near one frequency, in a moving window."""
    carrier = np.exp(-1j * drift * np.arange(len(timeline)))[:, None]
    return timeline.smooth(signal * carrier, width)


@lru_cache(maxsize=16)
def _waves(count: int) -> Array:
    """Return ``exp(i h angle)`` at the nodes, for h from 1 to `count`."""
    functions = smoothest(CIRCLE, 2 * count).functions
    return functions.points(_GRID.elements).view(complex) / np.sqrt(2)


@dataclass(frozen=True, eq=False)
class Cycle:
    """A signal ``Re(waves(phases) @ harmonics)`` plus noise, in the slots of a timeline.

    Attributes
    ----------
    signal : ndarray, shape (L, n)
        Free of trend, with NaN where it is not known.
    harmonics : ndarray of complex, shape (H, n)
    drift, variance : float
        Of the phase in one step.
    reach : float
        The fewest slots that the phase is averaged over, if more than a radian of the cycle.
    """

    signal: Array
    timeline: Timeline
    harmonics: Array
    phases: Array
    drift: float
    variance: float
    reach: float = 0.0

    @classmethod
    def along(cls, model: Model, motion: Motion, values: Array, timeline: Timeline) -> "Cycle":
        """Follow a known waveform through the linked values of a recording."""
        nodes = model.eta(np.linspace(0, 2 * np.pi, 256, endpoint=False)[:, None])
        spectrum = np.fft.rfft(model.noise.link(model.noise.mean(nodes)), axis=0) / 128
        count = int(np.abs(model.orbit.representation.irreps).max())
        drift, variance = float(motion.drift[0]), float(motion.variance[0])
        signal = detrended(values, timeline, 2 * np.pi / drift)
        blank = cls(
            signal, timeline, spectrum[1 : count + 1], np.zeros(len(signal)), drift, variance
        )
        return blank.tracked()

    @classmethod
    def fit(
        cls, values: Array, timeline: Timeline, drift: float, guide: Array, window: float
    ) -> "Cycle":
        """Fit waveform and phase together, from the complex amplitude of a signal in a window."""
        phases = drift * np.arange(len(values)) + np.unwrap(np.angle(guide))
        return cls.at(values, timeline, drift, phases, window / 4).settled(1)

    @classmethod
    def at(
        cls, values: Array, timeline: Timeline, drift: float, phases: Array, reach: float = 0.0
    ) -> "Cycle":
        """Fit every harmonic that the slots resolve, at given phases."""
        period = 2 * np.pi / drift
        most = int(np.clip(min(period / 2 - 0.5, len(values) / 12), 1, _MAX_HARMONICS))
        signal = detrended(values, timeline, period)
        return cls(signal, timeline, np.zeros(0), phases, drift, np.inf, reach).regressed(most)

    def settled(self, first: int) -> "Cycle":
        """Improve the phases with the `first` few harmonics, and then with ever more."""
        cycle, period, most = self, self.period, len(self.harmonics)
        for count in (count for count in _doubling(most) if count >= min(first, most)):
            cycle = cycle.regressed(count).stepped(count)
            cycle = replace(
                cycle, drift=abs(float(cycle._turns(period).mean())) / max(round(period), 1)
            )
        return replace(cycle.regressed(most).pruned(), variance=cycle._diffusion(), reach=0.0)

    @property
    def period(self) -> float:
        return 2 * np.pi / self.drift

    @cached_property
    def _interpolation(self) -> Any:
        """The sparse matrix that carries values from the nodes to the phase of each slot."""
        from scipy.sparse import csr_array

        below = np.floor(places := self.phases / _GRID.spacing)
        shares = np.column_stack([below + 1 - places, places - below]).ravel()
        nodes = np.column_stack([below, below + 1]).astype(int).ravel() % len(_GRID)
        return csr_array((shares, nodes, np.arange(0, len(nodes) + 1, 2)), (len(below), len(_GRID)))

    def _series(self, harmonics: Array) -> Array:
        return self._interpolation @ (_waves(len(harmonics)) @ harmonics).real

    @cached_property
    def fitted(self) -> Array:
        return self._series(self.harmonics)

    @cached_property
    def residuals(self) -> Array:
        return np.nan_to_num(self.signal - self.fitted)

    @cached_property
    def noise_powers(self) -> Array:
        """The spectral density of each column's residuals around each harmonic, shape (H, n)."""
        from scipy.fft import next_fast_len

        size, orders = next_fast_len(len(self.signal), True), np.arange(1, len(self.harmonics) + 1)
        sums = np.cumsum(np.abs(np.fft.rfft(self.residuals, size, axis=0)) ** 2, axis=0)
        sums /= len(self.signal)
        edges = (orders + np.array([[-0.4], [0.4]])) * size / self.period
        low = edges[0].clip(0, len(sums) - 2).astype(int)
        high = edges[1].clip(low + 1, len(sums) - 1).astype(int)
        return (sums[high] - sums[low]) / (high - low)[:, None]

    @cached_property
    def _weights(self) -> Array:
        """One over each column's noise power at the frequencies that carry its phase."""
        orders = np.arange(1, len(self.harmonics) + 1)
        slopes = np.abs(self.harmonics * orders[:, None]) ** 2 + 1e-300
        noise = (slopes * self.noise_powers).sum(axis=0) / slopes.sum(axis=0)
        return 1 / (noise + 1e-10 * slopes.sum(axis=0) + 1e-200)

    def regressed(self, count: int, rows: Array | bool = True) -> "Cycle":
        """Refit a number of harmonics at the present phases, to all the slots or to some."""
        known = ~np.isnan(self.signal) & np.reshape(rows, (-1, 1))
        gather, design, seen = self._interpolation.T, _waves(count).view(float), known.any(axis=1)
        # A column with gaps is scaled up as if they fell evenly over the cycle.
        totals = gather @ np.where(known, self.signal, 0) * seen.sum() / (known.sum(axis=0) + 1e-9)
        gram = design.T * (gather @ seen.astype(float)) @ design
        solved = np.linalg.solve(gram + 0.09 * np.eye(2 * count), design.T @ totals)
        return replace(self, harmonics=solved[::2] - 1j * solved[1::2])

    def pruned(self) -> "Cycle":
        """Drop the last harmonics, for as long as they are lost in the noise of every column."""
        chance = 4 * self.residuals.var(axis=0) / len(self.signal) + 1e-300
        clear = (np.abs(self.harmonics) ** 2 / chance).max(axis=1) > CLEAR + np.log(len(chance))
        return replace(self, harmonics=self.harmonics[: np.flatnonzero(clear).max(initial=0) + 1])

    def _turns(self, lag: float) -> Array:
        """Return the changes of the phase over some slots, within each stretch."""
        steps = max(round(lag), 1)
        return (self.phases[steps:] - self.phases[:-steps])[self.timeline.joined(steps)]

    def _diffusion(self) -> float:
        """Return the variance of a step, from how that of the turns grows between two lags.

        The error of the phases adds the same at both. Less than it hides cannot be ruled out.
        """
        longest = max(some.stop - some.start for some in self.timeline.stretches)
        lag = min(max(self.period, 4 * self.reach), longest / 4)
        near, far = (float(self._turns(steps).var()) for steps in (lag, 2 * lag))
        return max((far - near) / lag, 4 * near / longest, 1e-14)

    @cached_property
    def _derivatives(self) -> tuple[Array, Array]:
        """The score and the information of each slot's phase."""
        orders = np.arange(1, len(self.harmonics) + 1)[:, None]
        slopes = self._series(1j * orders * self.harmonics) * ~np.isnan(self.signal)
        limit = 6 * np.sqrt(np.mean(self.residuals**2, axis=0))  # lest an artefact drag the phase
        pulls = self.residuals.clip(-limit, limit) * slopes
        return pulls @ self._weights, slopes**2 @ self._weights

    def _stiffness(self, information: Array) -> Array:
        """The phase may not bend within a cycle, or it would absorb changes of the waveform."""
        steady = information.mean() * max(1 / self.drift, self.reach) ** 2
        return np.array([max(1 / self.variance, steady)])

    def stepped(self, count: int) -> "Cycle":
        """Improve the phases by Gauss-Newton, with the first `count` harmonics."""
        cycle = replace(self, harmonics=self.harmonics[:count])
        for _ in range(2):
            scores, information = cycle._derivatives
            step = smooth_step(
                cycle.phases[:, None],
                scores[:, None],
                information[:, None, None],
                np.array([self.drift]),
                self._stiffness(information),
                self.timeline.starts,
            )
            cycle = replace(cycle, phases=cycle.phases + step[:, 0])
        return replace(self, phases=cycle.phases)

    def tracked(self) -> "Cycle":
        """Find the phases afresh, for the present waveform."""
        known = ~np.isnan(self.signal)
        filled = np.where(known, self.signal, 0)
        powers = (
            np.mean(filled**2, axis=0) + np.sum(np.abs(self.harmonics) ** 2, axis=0) / 100 + 1e-300
        )
        matched = filled @ (self.harmonics[0].conj() / powers)
        # A window may last while the phase strays by a few degrees.
        width = np.clip(0.003 / self.variance, WINDOW * self.period, len(self.signal))
        amplitudes = demodulated(matched[:, None], self.timeline, self.drift, width)[:, 0]
        cycle = replace(
            self, phases=self.drift * np.arange(len(filled)) + np.unwrap(np.angle(amplitudes))
        )
        for count in _doubling(len(self.harmonics)):
            cycle = cycle.stepped(count)
        return cycle

    @property
    def variances(self) -> Array:
        """Those of the phases: from the noise, and from straying within a cycle, as a bridge."""
        information = self._derivatives[1][:, None]
        smoothed = path_variances(information, self._stiffness(information), self.timeline)
        return smoothed[:, 0] + self.variance * self.period / 6

    def explains(self, values: Array) -> float:
        """Return how many columns' worth of the changes between slots the cycle accounts for.

        Changes weigh a trend lightly, and are the same data whatever the period.
        """
        whole, left = (
            np.nanvar(np.diff(table, axis=0), axis=0) for table in (values, values - self.fitted)
        )
        return float(np.sum(np.maximum(whole - left, 0) / (whole + 1e-300)))

    @cached_property
    def held_out_gains(self) -> Array:
        """The nats a slot that each cycle gains from the waveform of the alternate ones."""
        turns = np.floor(self.phases / (2 * np.pi)).astype(int)
        turns -= turns.min()
        odd = turns % 2 == 1
        first, second = (self.regressed(len(self.harmonics), rows) for rows in (odd, ~odd))
        errors = np.where(odd[:, None], second.residuals, first.residuals) ** 2
        totals = np.nan_to_num(self.signal) ** 2
        left, whole = (
            table.mean(axis=0) + 1e-12 * totals.mean(axis=0) + 1e-300 for table in (errors, totals)
        )
        gains = np.log(whole / left).sum() / 2 + (totals / whole - errors / left).sum(axis=1) / 2
        sizes = np.bincount(turns)
        return (np.bincount(turns, gains) / np.maximum(sizes, 1))[sizes > self.period / 2]


def _doubling(most: int) -> list[int]:
    return sorted({min(2**power, most) for power in range(most.bit_length() + 1)})
