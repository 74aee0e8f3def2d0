"""What the held-out residuals of a fitted orbit say about it."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap

import numpy as np

from ..._typing import Array
from ..data.neighbors import median, nearest, spacing, squared_distances
from ..inference.gauss_newton import Placement
from ..inference.nearest import EXACT
from ..models.orbit import Orbit, inverse_gram, with_constant
from .coverage import Probes, ball_log_volume, separation

_ROWS = 600  # enough for every statistic below
_TAILED = 2.4  # a kurtosis between the uniform law's 1.8 and the normal law's 3


def _rms(rows: Array) -> float:
    return float(np.sqrt(np.vecdot(rows, rows).mean()))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Statistics of the inliers of a placement, each computed when it is first needed.

    Residuals are held out: each is scaled to what it would be had its point been left out of
    the fit. Lengths are in units of the orbit's radius.
    """

    placement: Placement

    @property
    def orbit(self) -> Orbit:
        return self.placement.orbit

    @cached_property
    def _rows(self) -> Array:
        return np.flatnonzero(self.placement.inliers)

    @cached_property
    def _points(self) -> Array:
        return self.placement.points[self._rows[:_ROWS]]

    @cached_property
    def _standard(self) -> Array:
        return self.orbit.standard(self.placement.elements[self._rows[:_ROWS]])

    @cached_property
    def _projections(self) -> Array:
        """The nearest points of the orbit, in its span."""
        return self._standard @ self.orbit.in_span[0].matrix.T

    @cached_property
    def _normals(self) -> int:
        return max(len(self.orbit.center) - self.orbit.dim, 1)

    @cached_property
    def _residuals(self) -> Array:
        orbit, design = self.orbit, with_constant(self._standard)
        leverage = np.vecdot(design @ inverse_gram(design), design) * len(design) / len(self._rows)
        # A point's own coordinates use up some of its dimensions, which adds to the leverage.
        leverage *= len(orbit.center) / self._normals
        residuals = self._points - orbit.center - self._standard @ orbit.matrix.T
        return residuals / (orbit.radius * np.maximum(1 - leverage, 0.1)[:, None])

    def _unpredicted(self, features: Array) -> Array:
        """What is left of some residuals after those of their nearest neighbours in `features`."""
        neighbor = nearest(features[: _ROWS // 3], features, 2)[0][:, -1]
        return (self._residuals[: len(neighbor)] - self._residuals[neighbor]) / np.sqrt(2)

    @cached_property
    def _scatter(self) -> Array:
        return self._unpredicted(self._projections)

    @property
    def scatter(self) -> float:
        """The size of the residuals, less the part that varies smoothly along the orbit."""
        return _rms(self._scatter)

    @cached_property
    def noise(self) -> float:
        """The standard deviation of the residuals along one normal within the span."""
        inside = self._residuals @ self.orbit.in_span[1]
        return max(_rms(inside) / np.sqrt(max(inside.shape[1] - self.orbit.dim, 1)), EXACT)

    @cached_property
    def width(self) -> float:
        """The standard deviation of the residuals in the direction where it is largest."""
        return _widest(self._residuals)

    @property
    def orbit_width(self) -> float:
        """The same for the points of the orbit."""
        return _widest(self._projections - self._projections.mean(axis=0)) / self.orbit.radius

    @cached_property
    def gain(self) -> float:
        """The log-likelihood a point gains from a noisy orbit over a structureless cloud.

        That cloud is the filled ellipsoid of the same covariance, a harder rival than the
        Gaussian. A long orbit pays for its volume, so passing near everything earns nothing.
        """
        orbit = self.orbit
        inside = self._points @ orbit.in_span[1]
        count, m = inside.shape
        if count < 2 * m + 2 or not orbit.dim < m <= len(orbit.center):
            return -np.inf
        inside = inside - inside.mean(axis=0)
        spread = np.linalg.slogdet((m + 2) * inside.T @ inside / count)[1] / 2
        normal = (m - orbit.dim) * np.log(math.sqrt(math.tau * math.e) * self.noise * orbit.radius)
        gain = ball_log_volume(m) + spread - self._probes.log_volume - normal
        return float(gain * self.placement.inliers.mean())

    @cached_property
    def _probes(self) -> Probes:
        return Probes(self.orbit.in_span[0])

    @cached_property
    def _places(self) -> Array:
        return self._probes.place(self.placement.elements[self._rows[:_ROWS]], self._projections)

    @cached_property
    def coverage(self) -> float:
        """The share of the orbit that the points visit."""
        return self._probes.coverage(self._places)

    @property
    def missing_dimensions(self) -> float:
        """How many of the orbit's dimensions the points fail to fill."""
        return self._probes.missing_dimensions(self._places, self.noise * self.orbit.radius)

    @property
    def flat(self) -> bool:
        """Whether the orbit is far thinner than the noise along some direction of its span."""
        extents = np.linalg.svd(self.orbit.in_span[0].matrix * self.orbit.spreads)[1]
        return bool(extents[-1] < self.noise * self.orbit.radius / 2)

    @property
    def folded(self) -> bool:
        """Whether the orbit lies flat on itself, to within the noise.

        An open curve is such a shadow of a closed one, and a band is the shadow of a torus.
        """
        orbit, reach = self.orbit.in_span[0], 3 * self.noise * self.orbit.radius
        if orbit.dim > 1:  # too large to search finely, but it can only fold by flattening
            return self.flat
        standard = orbit.grid[1][: len(self._probes.points)]
        apart = squared_distances(self._places[:64], self._probes.points) > (3 * reach) ** 2
        near = squared_distances(self._projections[:64], standard @ orbit.matrix.T) < reach**2
        return bool((apart & near).any(axis=1).mean() > 0.5)

    @property
    def separation(self) -> float:
        """How far apart the best few clusters lie: in the input, on the orbit or on a circle."""
        dim, blocks = self.orbit.dim, self.orbit.representation.blocks
        circles = [b for b in blocks[:dim] if b.stop - b.start == 2] if dim > 1 else []
        forms = [(self._projections, dim), (self._standard, dim)]
        return max(starmap(separation, forms + [(self._standard[:, b], 1) for b in circles]))

    @cached_property
    def undistorted(self) -> bool:
        """Whether the residuals are independent of the position along the orbit."""
        chance = 1.1 + 5 / np.sqrt(len(self._scatter) * self._normals)
        return bool(_rms(self._residuals) <= max(np.sqrt(chance) * self.scatter, EXACT))

    @cached_property
    def radial(self) -> bool:
        """Whether the residuals cross the ellipsoid around the orbit as much as other normals.

        Every orbit of the action lies on such an ellipsoid, so a wrong orbit of the right
        action errs along the ellipsoid and not across it.
        """
        orbit, axes = self.orbit.in_span
        across = self._standard @ np.linalg.pinv(orbit.matrix)
        squares = np.vecdot(self._residuals @ axes, across) ** 2 / np.vecdot(across, across)
        return bool(squares.mean() + EXACT**2 > self.noise**2 / 2)

    @property
    def isotropic(self) -> bool:
        """Whether no direction stands out in the residuals."""
        count, k = self._residuals.shape
        edge = (1 + np.sqrt(k / count)) * _rms(self._residuals) / np.sqrt(self._normals)
        return self.width <= max(1.22 * edge, EXACT) and self.radial

    @property
    def single_valued(self) -> bool:
        """Whether points with the same coordinates are neighbours; on a covering they are not."""
        return self.scatter < 1.14 * _rms(self._unpredicted(self._points))

    @property
    def tailed(self) -> bool:
        """Whether the residuals tail off like noise in one direction; a band has an edge."""
        squares = np.vecdot(self._residuals, self._residuals)
        return bool(np.mean(squares**2) > _TAILED * squares.mean() ** 2)

    @cached_property
    def layering(self) -> float:
        """How much closer together the points lie than they would if their scatter were noise.

        Sheets, strands and bands around an orbit leave most of the space near it empty.
        """
        rows, axes = self._rows[: 3 * _ROWS], self.orbit.in_span[1]
        outside = self._scatter - self._scatter @ axes @ axes.T
        extra = min(2, axes.shape[0] - axes.shape[1])
        axes = np.hstack([axes, np.linalg.svd(outside, full_matrices=False)[2][:extra].T])
        points = self.placement.points[rows] @ axes
        projections = self.orbit.points(self.placement.elements[rows]) @ axes
        around, residuals = nearest(projections, projections, 9)[0][:, 1:], points - projections
        normals = max(axes.shape[1] - self.orbit.dim, 1)
        deviation = _rms(residuals - residuals[around[:, 0]]) / np.sqrt(2 * normals)
        noise = np.random.default_rng(0).normal(0, deviation, points.shape)
        noisy = projections + residuals[around].mean(axis=1) + noise
        return median(spacing(noisy, 2, _ROWS)) / (median(spacing(points, 2, _ROWS)) + 1e-300)

    @cached_property
    def shared(self) -> bool:
        """Whether many outliers lie as close together as the inliers: they are a structure too."""
        points, inliers = self.placement.points[: 2 * _ROWS], self.placement.inliers[: 2 * _ROWS]
        if inliers.mean() > 0.92:
            return False
        return median(spacing(points[~inliers])) < 2 * median(spacing(points[inliers]))


def _widest(rows: Array) -> float:
    return float(np.sqrt(max(np.linalg.eigvalsh(rows.T @ rows)[-1], 0) / len(rows)))
