"""The coordinates of a recording, where each row is informed by those around it."""

from functools import cached_property
from typing import Any

import numpy as np

from ..._typing import Array
from ..data.chunks import map_rows, pieces, take
from ..data.timeline import Timeline
from ..models.priors import Grid, MarkovChain, Motion
from .cycles import Cycle
from .posterior import Decoder, distances, lattice_radii, normal_radii
from .smoothing import path_variances, smooth_step

SIDES = {1: 64, 2: 24}  # of the lattice of a Markov chain, by its dimension
_SEGMENT_ENTRIES = 2**22  # of the table of one segment of a long recording
_OVERLAP = 400  # slots, after which a chain has forgotten where it began


def estimate_motion(angles: Array, timeline: Timeline) -> Motion:
    """Return the drift and diffusion of noisy angles (L, d), NaN in the empty slots.

    The mean of ``exp(i (angle[t + k] - angle[t]))`` decays as ``exp(-k variance / 2)``. Noise
    lowers it by one factor at every lag k, which cancels between two lags.
    """
    phasors = np.exp(1j * angles)

    def correlation(lag: int) -> Array:
        products = (phasors[lag:] * phasors[:-lag].conj())[timeline.joined(lag)]
        known = np.maximum((~np.isnan(products)).sum(axis=0), 1)
        return np.nansum(products, axis=0) / known + 1e-12

    lag, near, far = 1, correlation(1), correlation(2)
    drift = np.angle(near)
    while 64 * lag < len(timeline) / timeline.starts.sum() and np.abs(far / near).min() > 0.85:
        lag, near, far = 2 * lag, far, correlation(4 * lag)
        drift = drift + np.angle(near * np.exp(-1j * lag * drift)) / lag
    variance = np.maximum(-2 * np.log(np.abs(far / near)), 1e-8) / lag
    # A wandering angle drifts a little by chance.
    drift = drift * (drift**2 * len(timeline) > 9 * variance)
    return Motion(drift, variance, timeline.step, timeline.unit)


class Tracker:
    """The posterior of the angles of a torus along a recording.

    Parameters
    ----------
    decoder : Decoder
    motion : Motion or None
        Estimated from the rows themselves if it is None.
    temperature : float
        Divides each row's log-likelihood.
    rows : array, shape (N, n)
        In the input's units.
    timeline : Timeline
    """

    def __init__(
        self,
        decoder: Decoder,
        motion: Motion | None,
        temperature: float,
        rows: Any,
        timeline: Timeline,
    ) -> None:
        self._decoder, self._temperature, self._rows = decoder, temperature, rows
        self._model, self._timeline = decoder.model, timeline
        self._group = self._model.orbit.group
        if motion is None:
            motion = estimate_motion(self._separate, timeline)
        # Times in another unit than the fit's say nothing of the step, so take it as the same.
        self.motion = motion.every(timeline.step) if motion.unit == timeline.unit else motion

    @property
    def elements(self) -> Array:
        """The coordinates of each row."""
        return self._group.exp(self._solve(None)[0][self._timeline.slots])

    def radii(self, level: float) -> Array:
        """Return the distance from `elements` that holds a posterior mass of `level`."""
        return self._solve(level)[1][self._timeline.slots]

    def _solve(self, level: float | None) -> tuple[Array, Array]:
        if self.motion.cyclic:
            linked = self._linked(range(self._rows.shape[0]))
            cycle = Cycle.along(
                self._model, self.motion, self._timeline.means(linked), self._timeline
            )
            return cycle.phases[:, None], normal_radii(cycle.variances[:, None], level or 0.5)
        if self._group.dim not in SIDES:
            return self._sharpened(np.nan_to_num(self._separate), level)
        grid = Grid(self._group, SIDES[self._group.dim])
        path, radii, spread = self._chain(grid, level)
        return self._sharpened(path, level) if spread < grid.spacing * 0.7 else (path, radii)

    def _linked(self, numbers: range) -> Array:
        return self._model.noise.link(take(self._rows, numbers).astype(float, copy=False))

    @cached_property
    def _separate(self) -> Array:
        """The angles of each slot, from its own rows alone."""
        modes = map_rows(
            lambda block: self._decoder.modes(self._model.noise.link(block)),
            self._rows,
            (self._group.dim,),
        )
        angles = np.full((len(self._timeline), self._group.dim), np.nan)
        angles[self._timeline.slots] = np.asarray(modes)
        return angles

    def _chain(self, grid: Grid, level: float | None) -> tuple[Array, Array, float]:
        """Return the posterior means and radii on a lattice, and the posterior's usual width."""
        timeline, nodes = self._timeline, self._model.eta(grid.elements)
        phasors = np.exp(1j * grid.elements).astype(np.complex64, order="C").view(np.float32)
        means, radii = np.empty((len(timeline), self._group.dim), complex), np.zeros(len(timeline))
        size = max(_SEGMENT_ENTRIES // len(grid), 4 * _OVERLAP)
        for start in range(0, len(timeline), size):
            low, high = max(start - _OVERLAP, 0), min(start + size + _OVERLAP, len(timeline))
            part, numbers = timeline.between(low, high)
            table = self._model.noise.log_prob(self._linked(numbers), nodes)
            table -= table.max(axis=1, keepdims=True)
            table = table.astype(np.float32) / np.float32(self._temperature)
            weights = MarkovChain(grid, self.motion, part.starts).posterior(part.totals(table))[0]
            weights, own = weights[start - low :][:size], slice(start, start + size)
            means[own] = (weights @ phasors).view(np.complex64)
            if level:
                gaps = distances(grid, np.angle(means[own]))
                radii[own] = lattice_radii(weights, gaps, level, grid.spacing)
        return np.angle(means), radii, float(np.sqrt(2 * max(1 - np.median(np.abs(means)), 0)))

    def _sharpened(self, path: Array, level: float | None) -> tuple[Array, Array]:
        """Refine a path beyond any lattice, by Gauss-Newton under the same prior."""
        timeline, drift, stiffness = self._timeline, self.motion.drift, 1 / self.motion.variance
        for _ in range(3):
            scores, information = self._derivatives(path[timeline.slots])
            path = path + smooth_step(path, scores, information, drift, stiffness, timeline.starts)
        variances = path_variances(np.einsum("naa->na", information), stiffness, timeline)
        return path, normal_radii(variances, level) if level else variances[:, 0]

    def _derivatives(self, elements: Array) -> tuple[Array, Array]:
        """Return the score and the information of each slot, given the element of each row."""
        (count, n), dim = self._rows.shape, self._group.dim
        scores, information = np.empty((count, dim)), np.empty((count, dim, dim))
        for some in pieces(count, n * dim):
            rows = self._linked(range(count)[some])
            _, scores[some], information[some] = self._model.derivatives(rows, elements[some])
        totals = self._timeline.totals
        return totals(scores) / self._temperature, totals(information) / self._temperature
