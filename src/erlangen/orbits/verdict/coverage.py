"""The size of an orbit, and how much of it the points visit."""

import math
from functools import cached_property

import numpy as np

from ..._neighbors import closest, nearest, spacing, squared_distances
from ..._typing import Array
from ...groups import phasors
from ..data.bulk import median
from ..inference.metric import Metric
from ..models.orbit import Orbit
from ..models.volume import ball_log_volume, standard_log_volume

_PROBES = 1024
_FINEST, _COARSEST = 0.01, 0.2  # shares of an orbit: always too small for a hole, and never
_MISSING = 0.6  # of a dimension; sampling alone gives up to 0.3
_CLUMP = 0.05  # in radii: rows this close count as one place
_SCREEN = 256  # points; they leave 8% of the balls of the finest size empty
_PAIRS = 60  # they give a dimension to 13%
_RIM = 10  # a hole is bounded by this many points at almost one distance


def _volume_form(tangents: Array, dim: int) -> Array:
    """Return the volume that tangents of shape (d, k, N) span, up to a stabiliser's factor."""
    scale = np.sqrt(np.einsum("akn,akn->n", tangents, tangents))
    if len(tangents) == 1:
        return scale
    return np.einsum("aan->an", Metric(tangents / scale).factor).prod(axis=0) * scale**dim


def _finest_dimension(points: Array) -> float:
    """Return Hill's estimate of the dimension, from the few closest pairs of points."""
    gaps = np.sort(spacing(points))[: 2 * _PAIRS] + 1e-300  # each pair counts twice
    return float(1 / (np.log(gaps[-1] / gaps).mean() + 1e-300))


class Probes:
    """Points spread over an orbit, each with its share of the volume in the input space."""

    def __init__(self, orbit: Orbit) -> None:
        self.dim, self._orbit = orbit.dim, orbit
        self._elements, standard = (array[:_PROBES] for array in orbit.grid)
        # The Jacobian is the ratio of two volume forms; a stabiliser adds the same to both.
        # With none, the standard form is the same everywhere.
        varying = standard[:1] if orbit.dim == orbit.group.dim else standard
        jacobians = _volume_form(orbit.velocities @ standard.T, orbit.dim)
        jacobians /= _volume_form(orbit.representation.generators @ varying.T, orbit.dim)
        total = jacobians.sum()
        self.shares = jacobians / total
        self.log_volume = standard_log_volume(orbit, standard, standard[:24], 8)
        self.log_volume += math.log(total / len(jacobians))
        self.projections = standard @ orbit.matrix.T
        self.points = self.place(self._elements, self.projections)

    def place(self, elements: Array, projections: Array) -> Array:
        """Return points whose distances stand for distances along the orbit.

        A curve is unrolled onto a circle, since a long one passes close to itself everywhere.
        """
        if self._orbit.group.dim > 1:
            return projections
        turned = elements + np.interp(elements % (2 * np.pi), *self._unrolling)
        radius = np.exp(self.log_volume) / (2 * np.pi)
        return radius * phasors.from_half_angles(turned / 2).view(float)

    @cached_property
    def _unrolling(self) -> tuple[Array, Array]:
        """Angles from before 0 to beyond 2 pi, and the shifts that make the speed constant."""
        order = self._elements[:, 0].argsort()
        order = np.concatenate([order[-1:], order, order[:1]])
        angles, shares = self._elements[order, 0], self.shares[order]
        angles[0] -= 2 * np.pi
        angles[-1] += 2 * np.pi
        return angles, 2 * np.pi * (shares.cumsum() - shares[0] - shares / 2) - angles

    def radius(self, share: float) -> float:
        """Return the radius of a flat ball that holds a given share of the volume."""
        return float(
            np.exp((self.log_volume + np.log(share) - ball_log_volume(self.dim)) / self.dim)
        )

    def coverage(self, projections: Array) -> float:
        """Return the share of the volume outside every hole among points of the orbit.

        A hole is an empty ball that is large, and too large for the density at its rim.
        """
        # Uniform points leave a larger ball empty in one sample of fifty.
        count = len(projections)
        smallest = self.radius(min(max((math.log(count) + 4) / count, _FINEST), _COARSEST))
        # A few of the points clear most probes.
        gaps = self.points - projections.take(closest(self.points, projections[:_SCREEN]), axis=0)
        clearance = np.sqrt(np.vecdot(gaps, gaps))
        if len(wide := np.flatnonzero(clearance > smallest)):
            clearance[wide] = np.sqrt(squared_distances(self.points[wide], projections).min(axis=1))
        wide = wide[clearance[wide] > smallest]
        if not len(wide):
            return 1.0
        rim = nearest(self.points[wide], projections, min(_RIM, max(count // 4, 1)))[1][:, -1]
        holes = wide[(clearance[wide] / rim) ** self.dim > 0.6]
        # Shrunk a little, since a full ball grazes the visited parts that bound it.
        inside = squared_distances(self.points, self.points[holes]) < (0.9 * clearance[holes]) ** 2
        return float(1 - self.shares[inside.any(axis=1)].sum().clip(0, 1))

    def lacks_a_dimension(self, projections: Array, noise: float) -> bool:
        """Whether the points fail to fill one of the orbit's dimensions, above the noise.

        The count of neighbours grows with the radius to the power of the dimension. It is
        compared with the orbit's own growth, so that curvature cancels.
        """
        unit = self._orbit.radius  # in which single precision neither overflows nor matters
        scaled = projections / unit
        to_points, to_probes = (
            squared_distances(scaled[: 48 * max(self.dim, 2)], others, np.float32)
            for others in (scaled, self.points / unit)
        )
        if np.mean(to_points < _CLUMP**2) - 1 / len(scaled) > 1 / (8 * 2**self.dim):
            return True  # so few clumps lie on some orbit, whose growth they then share
        if self.dim > 3 and _finest_dimension(scaled) < 0.7 * self.dim:
            return True  # the probes are too sparse to see this
        few = min(6, len(projections) - 1)
        inner = max(
            median(np.partition(to_points[:32], few, axis=1)[:, few]),
            (self.radius(4 / len(self.points)) / unit) ** 2,
            float(3 * noise / unit) ** 2,
        )
        factor = 2 ** min(1, 3 / self.dim)
        outer = inner * factor**2
        counts = [(to_points <= r).sum(axis=1, dtype=np.int32) - 1 for r in (inner, outer)]
        shares = [
            (to_probes <= r).sum(axis=0, dtype=np.int16) @ self.shares + 1e-12
            for r in (inner, outer)
        ]
        # Pool all pairs, and also those of sparse places alone, in case the points dwell in one.
        sparse = (counts[1] + 2.0 * few) ** -2
        growth = max(w @ counts[1] / (w @ counts[0] + 1e-300) for w in (sparse, sparse > 0))
        return bool(np.log(shares[1] / shares[0] / growth) > _MISSING * np.log(factor))
