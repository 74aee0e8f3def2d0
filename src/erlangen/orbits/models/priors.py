"""Priors on the coordinate: independent draws, or a path through time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..._typing import Array
from ...groups import Group

_OCCUPANCY_HARMONICS = 3
_JUMPS = 1e-4  # the chance in each step of a jump to anywhere, which no evidence can rule out
_CHAIN_LENGTH = 400  # slots in one of the pieces of a recording that are filtered side by side


@dataclass(frozen=True)
class Grid:
    """Nodes spread evenly over a group: for a torus, a lattice with `side` along each angle."""

    group: Group
    side: int

    @cached_property
    def elements(self) -> Array:
        dim = self.group.dim
        if not self.group.abelian:
            return self.group.grid(self.side**dim)
        return self.spacing * np.indices((self.side,) * dim).reshape(dim, -1).T

    @property
    def spacing(self) -> float:
        return 2 * np.pi / self.side

    def __len__(self) -> int:
        return len(self.elements)


class Prior(ABC):
    """A law for the coordinates of all the rows, on some nodes."""

    @abstractmethod
    def posterior(self, log_probs: Array) -> tuple[Array, float]:
        """Return weights (N, G) and the log-likelihood, from a table that may be overwritten."""

    def refit(self, weights: Array) -> Self:
        """Return the prior that best explains some posterior weights."""
        return self


@dataclass(frozen=True, eq=False)
class GridPrior(Prior):
    """A prior whose nodes are a grid of a group."""

    grid: Grid


def normalize(table: Array) -> tuple[Array, Array]:
    """Turn rows of log-weights into probabilities in place; also return their log-sums."""
    peaks = table.max(axis=1, keepdims=True)
    table -= peaks
    np.exp(np.maximum(table, -60, out=table), out=table)  # subnormal numbers are slow
    sums = table.sum(axis=1, keepdims=True)
    table /= sums
    return table, (peaks + np.log(sums))[:, 0]


@dataclass(frozen=True, eq=False)
class Independent(GridPrior):
    """Independent draws: from the Haar measure or, on a circle, from a smooth density.

    Animals prefer some directions. Were the prior held uniform, the fit would warp the angle
    to hide that.
    """

    log_weights: Array | float = 0.0

    def posterior(self, log_probs: Array) -> tuple[Array, float]:
        log_probs += self.log_weights - np.log(len(self.grid))
        weights, log_sums = normalize(log_probs)
        return weights, float(log_sums.sum())

    def refit(self, weights: Array) -> Self:
        if self.grid.group.dim > 1:
            return self
        spectrum = np.fft.rfft(weights.mean(axis=0))[: _OCCUPANCY_HARMONICS + 1]
        # Wiener's filter: keep a harmonic as far as it exceeds what uniform draws would show.
        spectrum[1:] *= np.maximum(1 - 3 / (len(weights) * np.abs(spectrum[1:]) ** 2 + 1e-300), 0)
        density = np.maximum(np.fft.irfft(spectrum, len(self.grid)) * len(self.grid), 0.05)
        return replace(self, log_weights=np.log(density / density.mean()))


@dataclass(frozen=True, eq=False)
class Motion:
    """How the angles of a torus move in one step of time: Brownian motion with a drift.

    Attributes
    ----------
    drift, variance : ndarray, shape (d,)
        The mean and the variance of a step, in radians.
    step : float
        The length of that step, in `unit`.
    cyclic : bool
        Whether the angle advances so steadily that the rows are a periodic signal on a trend.
    """

    drift: Array
    variance: Array
    step: float
    unit: str
    cyclic: bool = False

    def every(self, step: float) -> "Motion":
        """Return the same motion, seen at steps of another length."""
        ratio = step / self.step
        return replace(self, drift=self.drift * ratio, variance=self.variance * ratio, step=step)


@dataclass(frozen=True, eq=False)
class MarkovChain(GridPrior):
    """A `Motion` on the lattice of a torus. `starts` marks the slots where a stretch begins."""

    motion: Motion
    starts: Array

    @cached_property
    def _kernels(self) -> list[Array]:
        """For each angle, the matrix that moves a row of probabilities on by one step."""
        side, spacing = self.grid.side, self.grid.spacing
        modes, cells, kernels = np.arange(side // 2 + 1) * spacing, np.arange(side), []
        for drift, variance in zip(self.motion.drift, self.motion.variance, strict=True):
            # Whole cells, then a random walk between neighbours whose rates give the rest.
            whole = np.rint(drift / spacing)
            rest = drift / spacing - whole
            rate = max(variance / spacing**2, abs(rest))
            exponent = rate * (np.cos(modes) - 1) - 1j * (rest * np.sin(modes) + whole * modes)
            steps = np.maximum(np.fft.irfft(np.exp(exponent), side), 0)
            steps += _JUMPS * min(variance, 1.0) / side + 1e-12
            kernels.append((steps / steps.sum())[cells - cells[:, None]].astype(np.float32))
        return kernels

    def posterior(self, log_probs: Array) -> tuple[Array, float]:
        """Run the forward-backward algorithm."""
        likelihoods, log_sums = normalize(log_probs)
        likelihoods = np.maximum(likelihoods, 1e-12, dtype=np.float32)
        ahead = _predict(likelihoods, self.starts, self._kernels)
        ends = np.roll(self.starts, -1)[::-1]
        behind = _predict(likelihoods[::-1], ends, [kernel.T for kernel in self._kernels])[::-1]
        ahead *= likelihoods
        evidence = ahead.sum(axis=1, keepdims=True)
        ahead /= evidence
        ahead *= behind
        ahead /= ahead.sum(axis=1, keepdims=True)
        return ahead, float(np.log(evidence).sum(dtype=float) + log_sums.sum(dtype=float))


def _predict(likelihoods: Array, starts: Array, kernels: list[Array]) -> Array:
    """Return the law of each slot's state given the earlier slots.

    The recursion is serial, so the recording is cut into pieces that step together. A chain
    forgets, so a piece finds its first law by running through the end of the one before.
    """
    count, size = likelihoods.shape
    length = min(_CHAIN_LENGTH, count)
    firsts = np.arange(0, count, length)
    predicted = np.empty((len(firsts), length, size), np.float32)
    state = np.full((len(firsts), size), 1 / size, np.float32)
    for offset in range(-length // 2 if len(firsts) > 1 else 0, length):
        slots = np.clip(firsts + offset, 0, count - 1)
        state[starts[slots]] = 1 / size
        if offset >= 0:
            predicted[:, offset] = state
        state *= likelihoods[slots]
        state /= state.sum(axis=1, keepdims=True)
        state = state.reshape(-1, len(kernels[-1])) @ kernels[-1]
        if len(kernels) == 2:
            state = kernels[0].T @ state.reshape(len(firsts), len(kernels[0]), -1)
        state = state.reshape(-1, size)
    return predicted.reshape(-1, size)[:count]
