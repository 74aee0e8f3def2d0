"""Is there structure? The orbit's held-out likelihood, beside that of clouds with none."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._neighbors import squared_distances
from ..._typing import Array
from ..inference.kernels import kernel_log_sums
from .residuals import ROWS, HeldOut
from .rivals import clustered_log_density

SIGNIFICANT = 2.5  # standard errors
_CONCENTRATIONS = np.geomspace(0.25, 32, 8)
_NODES = 89  # a Fibonacci number, so that the leading probes are evenly spread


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
    return -held.probes.log_volume - across - held.squared_distances / held.noise**2 / 2


def log_likelihood_ratio(held: HeldOut, rival_log_density: Callable[[Array], Array]) -> Estimate:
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


def is_few_clusters(held: HeldOut) -> bool:
    """Whether a few clusters predict the rows better than the orbit does, by a standard error.

    An animal may prefer one direction or one axis, so a ring is credited with what that gains.
    """
    lead = log_likelihood_ratio(held, clustered_log_density)
    if lead.value + lead.error > 0 or held.orbit.dim > 1:
        return lead.value + lead.error <= 0
    dwelling = max(_preference(multiple * held.arc_angles) for multiple in (1, 2))
    return lead.value + lead.error + dwelling <= 0


def _preference(angles: Array) -> float:
    """Return the nats an angle that a von Mises peak on a uniform floor gains over the floor."""
    cosines = np.cos(angles[:ROWS] - np.angle(np.exp(1j * angles).sum()))
    peaks = np.exp(np.outer(cosines, _CONCENTRATIONS)) / np.i0(_CONCENTRATIONS)
    return max(float(np.log(1 + share * (peaks - 1)).mean(0).max()) for share in (0.3, 0.6, 0.95))
