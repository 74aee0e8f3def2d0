"""Is there structure? The orbit's held-out likelihood, beside that of clouds with none."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..._typing import Array
from ..data.neighbors import squared_distances
from ..inference.kernels import kernel_log_sums
from ..models.orbit import inverse_gram, with_constant
from ..models.volume import ball_log_volume
from .residuals import HeldOut

SIGNIFICANT = 2.5  # standard errors
_HOLLOW = 0.16  # of the density on the ring, besides what thick noise spills into the middle
_NODES = 89  # a Fibonacci number, so that the leading probes are evenly spread
_EXPONENTS = np.array([1.0, 2, 4, 8, 16, 32])  # from heavy tails to a filled ellipsoid


class Estimate(NamedTuple):
    """A mean over rows, and its standard error."""

    value: float
    error: float

    @classmethod
    def of(cls, values: Array, share: float = 1.0) -> "Estimate":
        """Average values that a `share` of the rows have; the rest count as zero."""
        mean = values.sum() / len(values)
        return cls(float(share * mean), share * float(np.linalg.norm(values - mean)) / len(values))


NOTHING = Estimate(-np.inf, 0.0)


def _mahalanobis(points: Array) -> tuple[Array, float]:
    """Return each row's squared distance from the mean, and the log-volume of the unit."""
    offsets = points - np.ones(len(points)) @ points / len(points)
    inverse = inverse_gram(offsets) * len(points)
    return np.vecdot(offsets @ inverse, offsets), -np.linalg.slogdet(inverse)[1] / 2


def gaussian_log_density(points: Array) -> Array:
    """Return each row's log-density under the Gaussian fitted to the others."""
    (count, k), (squares, log_volume) = points.shape, _mahalanobis(points)
    kept = np.maximum(1 - squares / (count - 1), 1e-3)  # the determinant lemma
    log_volume += (np.log(kept) + k * np.log(count / (count - 1))) / 2
    # A new row of a Gaussian has Student's law, which forgives an error in the covariance.
    freedom = count - 1 - k
    normalizer = (
        math.lgamma((count - 1) / 2) - math.lgamma(freedom / 2) - k / 2 * math.log(math.pi * count)
    )
    return normalizer - log_volume + (count - 1) / 2 * np.log(kept)


def filled_log_density(points: Array) -> Array:
    """Return the same under the likeliest law ``exp(-r^b)``, with r an ellipsoid's radius."""
    k, (squares, log_volume) = points.shape[1], _mahalanobis(points)
    powers = np.empty((len(_EXPONENTS), len(points)))
    powers[0] = np.sqrt(squares / squares.max())
    for lower, higher in pairwise(powers):  # each exponent is twice the last
        np.square(lower, out=higher)
    scales = powers.sum(axis=1) * _EXPONENTS / (k * len(points))
    masses = [math.lgamma(1 + k / b) for b in _EXPONENTS.tolist()] + k / _EXPONENTS * np.log(scales)
    law = np.argmin(k / _EXPONENTS + masses)  # minus the mean log-density
    best = -powers[law] / scales[law] - masses[law]
    return best - ball_log_volume(k) - log_volume - k / 2 * np.log(squares.max())


def orbit_log_density(held: HeldOut) -> Array:
    """Return each row's log-density in the span, by Laplace's method about its projection.

    A long orbit pays for its volume, so passing near everything earns nothing.
    """
    k, deviation = held.inside.shape[1], held.noise * held.orbit.radius
    if held.orbit.dim == 1 and held.noise > 0.2:  # too thick for Laplace: sum along the curve
        nodes = held.probes.projections[:_NODES]
        points = held.projections + held.orbit.radius * held.residuals @ held.orbit.in_span[1]
        shares = held.probes.shares[:_NODES]
        return kernel_log_sums(
            squared_distances(points, nodes), deviation, k, shares / shares.sum()
        )
    normals = k - held.orbit.dim
    across = normals * np.log(math.sqrt(math.tau) * deviation)
    return -held.probes.log_volume - across - held.squares / held.noise**2 / 2


def gain(held: HeldOut, rival_log_density: Callable[[Array], Array]) -> Estimate:
    """Return the nats a row that the orbit gains over a rival.

    Off the orbit's span, and on outliers, the two say the same.
    """
    count, k = held.inside.shape
    if count < k + 4 or k <= held.orbit.dim:
        return NOTHING
    gains = orbit_log_density(held) - rival_log_density(held.inside)
    if not np.isfinite(gains).all():  # the points or the orbit have collapsed
        return NOTHING
    return Estimate.of(gains, held.n_inliers / len(held.placement.points))


def is_filled(held: HeldOut) -> bool:
    """Whether the middle of a ring is too dense, beside the ring itself, for a hole.

    The view is the linear one that best shows the angle. Any sheet or solid that the ring
    bounds must cross the middle of that view, however it is curved.
    """
    circle = np.hstack([np.cos(held.elements[:, :1]), np.sin(held.elements[:, :1])])
    design = with_constant(held.inside)
    radii = np.linalg.norm(design @ (inverse_gram(design) @ (design.T @ circle)), axis=1)
    low, middle, high = np.quantile(radii, [0.25, 0.5, 0.75])
    expected = (0.4 * middle) ** 2 / (high**2 - low**2 + 1e-300) * len(radii) / 2
    return bool(np.count_nonzero(radii < 0.4 * middle) > (_HOLLOW + 2 * held.noise**2) * expected)
