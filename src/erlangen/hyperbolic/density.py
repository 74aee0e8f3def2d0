"""Kernel density estimation on the hyperbolic plane."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import minimize_scalar

from .._checks import finite, integer, positive
from .._errors import InputError
from .._random import as_generator
from .._typing import Array, Seed
from . import checks
from .alignment import Cloud, align, representatives
from .geometry import distance, slide, wrap
from .haversine import haversine_factors
from .kernels import Kernel, heat_reach, kernel_sums, tabulate
from .special import heat_kernel
from .transform import point_transform

# A wider kernel would reach past the largest radius that a double can carry through sinh.
_MAX_BANDWIDTH = 40.0
# Tables grow with the square of the cutoff; this one already resolves a tenth of a unit.
_MAX_CUTOFF = 32.0
# Alignment squares products of hyperboloid coordinates, which must not overflow. Angles in double
# precision stop resolving a unit of length at half this radius.
_MAX_RADIUS = 70.0
# A sum over this many pairs takes a few minutes.
_MAX_PAIRS = 4 * 10**10
# Points this close are repeats. Cross-validation would shrink the kernel onto them without end.
_COINCIDENT = 1e-6
# When all points coincide nothing sets a scale but the curvature.
_UNIT_BANDWIDTH = 0.25
# Cross-validation holds out this many points, which fixes the bandwidth to a few per cent.
_HELD_OUT = 256
_DISTANCE_BINS = 512
# Inverting the radial distribution on this grid is accurate to about 1e-6.
_SAMPLING_KNOTS = 4096


class KernelDensity:
    """A kernel density estimate on the hyperbolic plane: heat released at each point.

    Parameters
    ----------
    r, theta : array_like, shape (n,)
        The polar coordinates of the points.
    bandwidth : float or "paper", optional
        The diffusion time ``tau``; a kernel's standard deviation is about ``sqrt(2 tau)``. The
        default maximises the leave-one-out likelihood, and "paper" is ``1 / (n + 100)``.
    cutoff : float or "paper", optional
        Drop frequencies above this; "paper" is ``n^(-1/6)``. The estimate then takes negative
        values, so by default there is no cutoff.
    weights : array_like, shape (n,), optional
        Non-negative weights, which are scaled to sum to 1.

    Attributes
    ----------
    r, theta, weights : ndarray, shape (n,)
    bandwidth : float
    cutoff : float or None

    References
    ----------
    D. Asta and C. R. Shalizi, Geometric network comparisons, arXiv:1411.1350, appendix B.

    Examples
    --------
    >>> here, there = (KernelDensity([r], [0.0], bandwidth=0.25) for r in (0.0, 1.0))
    >>> round(here.l2_distance(there) ** 2, 10)
    0.1186584952
    """

    def __init__(
        self,
        r: ArrayLike,
        theta: ArrayLike,
        bandwidth: float | Literal["paper"] | None = None,
        *,
        cutoff: float | Literal["paper"] | None = None,
        weights: ArrayLike | None = None,
    ) -> None:
        self._cloud = Cloud(*checks.distribution(r, theta, weights))
        self.r, self.theta, self.weights = self._cloud
        if self.r.max() > _MAX_RADIUS:
            raise InputError(f"r may be at most {_MAX_RADIUS:g}; rescale the points.")
        n = self.r.size
        self._bandwidth = _setting(bandwidth, "bandwidth", 1 / (n + 100), _MAX_BANDWIDTH)
        self.cutoff = _setting(cutoff, "cutoff", n ** (-1 / 6), _MAX_CUTOFF)

    def __repr__(self) -> str:
        cutoff = "" if self.cutoff is None else f", cutoff={self.cutoff:.3g}"
        return f"KernelDensity(n_points={self.r.size}, bandwidth={self.bandwidth:.3g}{cutoff})"

    @cached_property
    def bandwidth(self) -> float:
        """The diffusion time, chosen on first use if none was given."""
        return self._bandwidth or _cross_validate(self._cloud)

    def pdf(self, r: ArrayLike, theta: ArrayLike) -> Array:
        """Return the density at polar points, with respect to the area ``sinh r dr dtheta``.

        Parameters
        ----------
        r, theta : array_like
            Polar coordinates, broadcast against each other.

        Examples
        --------
        >>> float(KernelDensity([0.0], [0.0], bandwidth=1.0).pdf(0.0, 0.0).round(6))
        0.057536
        """
        r, theta = checks.polar(r, theta)
        kernel = tabulate(self.bandwidth, self.cutoff, r.max(initial=0) + self.r.max())
        return self._smooth(kernel, r.ravel(), theta.ravel()).reshape(r.shape)[()]

    def sample(self, n: int, rng: Seed = None) -> tuple[Array, Array]:
        """Draw `n` independent points, and return their ``(r, theta)``.

        Parameters
        ----------
        n : int
            The number of points.
        rng : int, SeedSequence or Generator, optional
            The source of the draws.

        Examples
        --------
        >>> r, theta = KernelDensity([3.0], [1.0], bandwidth=0.01).sample(500, rng=0)
        >>> float(r.mean().round(1)), float(theta.mean().round(1))
        (3.0, 1.0)
        """
        if self.cutoff is not None:
            raise InputError("An estimate with a cutoff goes negative; sample with cutoff=None.")
        n = integer(n, "n", 0)
        rng = as_generator(rng)
        source = rng.choice(self.r.size, n, p=self.weights)
        steps, turns = np.interp(rng.random(n), *self._radial_cdf), rng.uniform(0, 2 * np.pi, n)
        return slide(steps, turns, self.r[source], self.theta[source])

    def transform(self, t: ArrayLike, b: ArrayLike) -> Array:
        """Return the Helgason transform at the frequencies `t` and boundary angles `b`.

        Parameters
        ----------
        t, b : array_like
            Frequencies and boundary angles, broadcast against each other.

        Examples
        --------
        >>> float(KernelDensity([0.0], [0.0], bandwidth=4.0).transform(0.0, 0.0).real.round(6))
        0.367879
        """
        t = finite(t, "t")
        window = np.exp(-self.bandwidth * (t**2 + 0.25)) * (np.abs(t) <= (self.cutoff or np.inf))
        return window * point_transform(t, b, *self._cloud)

    def l2_distance(self, other: "KernelDensity", *, align: bool = False) -> float:
        """Return the L2 distance to another estimate.

        It is a finite sum over all pairs of points, with no integration error.

        Parameters
        ----------
        other : KernelDensity
            The estimate to measure against.
        align : bool
            Whether to minimise over all isometries, reflections included; see `align`.

        Examples
        --------
        >>> here, there = (KernelDensity([r], [0.0], bandwidth=0.25) for r in (1.0, 2.0))
        >>> round(here.l2_distance(there), 4), round(here.l2_distance(there, align=True), 4)
        (0.3445, 0.0)
        """
        cross = self._inner(other)
        if align:
            cross = max(cross, self._inner(self.align(other)))
        return float(np.sqrt(max(self._squared_norm + other._squared_norm - 2 * cross, 0)))

    def align(self, other: "KernelDensity", *, n_starts: int = 4) -> "KernelDensity":
        """Return `other` moved by the isometry that brings it nearest to this estimate.

        The search is local, from the best `n_starts` rotations about the means and about the modes.

        Parameters
        ----------
        other : KernelDensity
            The estimate to move.
        n_starts : int
            The rotations to try about each centre.

        Examples
        --------
        >>> here, there = (KernelDensity([r], [0.0], bandwidth=0.25) for r in (1.0, 2.0))
        >>> here.align(there).r.round(6).tolist()
        [1.0]
        """
        n_starts = integer(n_starts, "n_starts", 1)
        r, theta, weights = align(self._cloud, other._cloud, self._product(other), n_starts)
        return KernelDensity(r, wrap(theta), other.bandwidth, cutoff=other.cutoff, weights=weights)

    @cached_property
    def _squared_norm(self) -> float:
        return self._inner(self)

    @cached_property
    def _radial_cdf(self) -> tuple[Array, Array]:
        r = np.linspace(0, heat_reach(self.bandwidth), _SAMPLING_KNOTS)
        mass = cumulative_trapezoid(heat_kernel(self.bandwidth, r) * np.sinh(r), initial=0)
        return mass / mass[-1], r

    def _inner(self, other: "KernelDensity") -> float:
        return float(self._smooth(self._product(other), other.r, other.theta) @ other.weights)

    def _product(self, other: "KernelDensity") -> Kernel:
        """Return the inner product of two kernels, by distance: heat times add."""
        if not isinstance(other, KernelDensity):
            raise InputError("other must be a KernelDensity; for an embedding, call density().")
        cutoff = min((c for c in (self.cutoff, other.cutoff) if c is not None), default=None)
        # Wherever an alignment centres the clouds, they stay within the sum of their diameters.
        reach = 2 * (self.r.max() + other.r.max() + 1)
        return tabulate(self.bandwidth + other.bandwidth, cutoff, reach)

    def _smooth(self, kernel: Kernel, r: Array, theta: Array) -> Array:
        if r.size * self.r.size > _MAX_PAIRS:
            raise InputError(
                f"This is a sum over {r.size:,} x {self.r.size:,} pairs of points, past the limit "
                f"of {_MAX_PAIRS:.0e}; estimate the density from a sample of the points."
            )
        return kernel_sums(
            kernel, haversine_factors(r, theta), haversine_factors(self.r, self.theta), self.weights
        )


def _setting(value: float | str | None, name: str, paper: float, most: float) -> float | None:
    if value is None:
        return None
    if isinstance(value, str):
        if value != "paper":
            raise InputError(f'{name} must be a number, "paper" or None, not {value!r}.')
        return paper
    if positive(value, name) > most:
        raise InputError(f"{name} may be at most {most:g}; lower it, or leave it out.")
    return float(value)


def _cross_validate(cloud: Cloud) -> float:
    """Return the bandwidth with the greatest leave-one-out likelihood."""
    rows = representatives(cloud, _HELD_OUT)
    # Each held-out point needs only the histogram of its distances to the others.
    bins = np.geomspace(_COINCIDENT, 2 * _MAX_RADIUS, _DISTANCE_BINS)
    masses = np.empty((rows.size, _DISTANCE_BINS - 1))
    for mass, row in zip(masses, rows, strict=True):
        d = distance(cloud.r[row], cloud.theta[row], cloud.r, cloud.theta)
        mass[:] = np.bincount(np.searchsorted(bins, d), cloud.weights, bins.size + 1)[1:-1]
    if not masses.any():
        return _UNIT_BANDWIDTH
    middles = np.sqrt(bins[1:] * bins[:-1])

    def loss(log_tau: float) -> float:
        densities = masses @ heat_kernel(np.exp(log_tau), middles)
        return float(-cloud.weights[rows] @ np.log(densities + np.finfo(float).tiny))

    # The likelihood can have several maxima, so a coarse scan brackets the best.
    scan = np.linspace(2 * np.log(_COINCIDENT), np.log(_MAX_BANDWIDTH), 32)
    best = int(np.argmin([loss(log_tau) for log_tau in scan]))
    bounds = scan[max(best - 1, 0)], scan[min(best + 1, scan.size - 1)]
    return float(np.exp(minimize_scalar(loss, bounds=bounds, options={"xatol": 1e-3}).x))
