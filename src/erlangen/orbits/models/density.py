"""Densities in the input space: Gaussian noise around an orbit, or around the points' orbits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._typing import Array
from ..data.neighbors import median, nearest, squared_distances
from ..fit import Fit
from ..inference.nearest import EXACT
from ..verdict.coverage import ball_log_volume
from .fourier import HomogeneousSpace

_GRID_SIZES = (256, 1024, 4096, 16_384)
_RESOLVED = 24  # grid spacings in one bandwidth, which keep the error of the sum near 1%
_PROBES = 256
_IN_BALL = 32  # grid points in each ball of a volume count; with the probes, an error near 1%
_TABLE = 2**20  # entries of a table of distances
_WIDTHS = np.geomspace(0.25, 4, 17)  # bandwidths to try, relative to that of the nearest atom


def mixture_log_density(squares: Array, dim: int, bandwidth: float) -> Array:
    """Return the log-density of an even mixture of Gaussians, from a table of squared distances."""
    least = squares.min(axis=1, keepdims=True)
    sums = np.exp((least - squares) / (2 * bandwidth**2)).mean(axis=1)
    normal = dim * np.log(np.sqrt(2 * np.pi) * bandwidth)
    return np.log(sums) - least[:, 0] / (2 * bandwidth**2) - normal


@dataclass(frozen=True, eq=False)
class Mixture:
    """Gaussians of one width around some atoms."""

    atoms: Array
    bandwidth: float

    def log_density(self, points: Array) -> Array:
        middle, size = self.atoms[0], max(_TABLE // len(self.atoms), 1)
        atoms = self.atoms - middle
        tables = (
            squared_distances(points[start : start + size] - middle, atoms)
            for start in range(0, len(points), size)
        )
        dim = points.shape[1]
        return np.concatenate([mixture_log_density(t, dim, self.bandwidth) for t in tables])


def likeliest_bandwidth(points: Array, atoms: Array) -> float:
    """Return the width under which each point is likeliest, given the atoms of the others.

    Atom j must come from point ``j % len(points)``.
    """
    probes, dim = points[:_PROBES], points.shape[1]
    squares = squared_distances(probes - points[0], atoms - points[0])
    # A repeated row would vouch for its twin, and drive the width to zero.
    _, labels = np.unique(points, axis=0, return_inverse=True)
    squares[labels[: len(probes), None] == np.resize(labels, len(atoms))] = np.inf
    floor = EXACT**2 * points.var(axis=0).sum()
    widths = _WIDTHS * np.sqrt(max(squares.min(axis=1).mean(), floor) / dim)
    return float(max(widths, key=lambda width: mixture_log_density(squares, dim, width).mean()))


def predictive_noise(fit: Fit, space: HomogeneousSpace) -> float:
    """Return the noise along one coordinate that a new point will show around a fitted orbit."""
    n, count = fit.n_features, int(fit.inliers.sum())
    normals = n - space.orbit.dim
    # Each fitted number lowers the residual of the old points and raises that of new ones.
    spent = min((space.representation.dim + 1) * n / (normals * count), 0.5)
    radius = fit.span.scale * np.linalg.norm(fit.frame @ space.base)
    return float(max(fit.residual * np.sqrt((1 + spent) / (1 - spent) / normals), EXACT * radius))


@dataclass(frozen=True, eq=False)
class NoisyOrbit:
    """The Haar measure on an orbit, convolved with a Gaussian.

    The integral over the group is a sum over a grid if a grid resolves the Gaussian. Otherwise
    the Gaussian is narrow, and Laplace's method at the nearest point is accurate.
    """

    fit: Fit
    space: HomogeneousSpace
    bandwidth: float

    def log_density(self, rows: Array) -> Array:
        span = self.fit.span
        points, width = span.reduce(rows), self.bandwidth / span.scale
        if self._mixture:
            inside, free = self._mixture.log_density(points), rows.shape[1] - points.shape[1]
        else:
            standard = self.space.points(self.fit.transform(rows))
            points, free = standard @ self.fit.frame.T, rows.shape[1] - self.space.orbit.dim
            inside = -self._log_volume - self._log_stretch(standard)
        across = mixture_log_density(span.squares(rows, points)[:, None], free, width)
        return inside + across - rows.shape[1] * np.log(span.scale)

    @cached_property
    def _standard(self) -> tuple[Array, Array]:
        """A grid on the orbit and some random points of it, before the linear map."""
        group = self.space.representation.group
        elements = group.grid(_GRID_SIZES[-1]), group.sample(_PROBES, rng=1)
        return self.space.points(elements[0]), self.space.points(elements[1])

    @cached_property
    def _mixture(self) -> Mixture | None:
        grid, probes = (points @ self.fit.frame.T for points in self._standard)
        width = self.bandwidth / self.fit.span.scale
        for size in _GRID_SIZES:
            # The last grid need only beat Laplace's method, which fails as the width grows.
            slack = 1 if size == len(grid) else _RESOLVED
            if slack * nearest(probes, grid[:size], 1)[1].max() <= width:
                return Mixture(grid[:size], width)
        return None

    @cached_property
    def _log_volume(self) -> float:
        """That of the standard orbit, from the share of it in small balls."""
        squares, dim = squared_distances(*self._standard[::-1]), self.space.orbit.dim
        radius = np.sqrt(median(np.partition(squares, _IN_BALL, axis=1)[:, _IN_BALL]))
        return ball_log_volume(dim) + dim * np.log(radius) - np.log(np.mean(squares < radius**2))

    def _log_stretch(self, standard: Array) -> Array:
        """Return the logarithm of the factor by which the linear map changes volume."""
        tangents = np.einsum("aij,nj->nai", self.space.representation.generators, standard)
        speeds = np.linalg.svd([tangents @ self.fit.frame.T, tangents], compute_uv=False)
        after, before = np.log(speeds[..., : self.space.orbit.dim]).sum(axis=-1)
        return after - before
