"""The residuals of a fitted orbit, as they would be had each row been left out of the fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._neighbors import nearest
from ..._typing import Array
from ..data.bulk import median
from ..inference.gauss_newton import Placement
from ..inference.nearest import DIGITS, EXACT
from ..models.orbit import Orbit, with_constant
from .coverage import Probes

ROWS = 1000  # enough for every question
THIN = 0.02  # in radii: scatter that cannot hide another dimension
_STEADY = 0.45  # the median log-ratio of successive steps; independent draws have 1.1


def rms(rows: Array) -> float:
    """Return the root-mean-square length of rows."""
    return float(np.sqrt(np.vdot(rows, rows) / len(rows)))


def widest(rows: Array) -> float:
    """Return the root-mean-square of rows along the direction where it is largest."""
    return float(np.sqrt(max(np.linalg.eigvalsh(rows.T @ rows)[-1], 0) / len(rows)))


def widest_axes(rows: Array) -> Array:
    """Return the principal axes, widest first. LAPACK's SVD can fail on rows of deficient rank."""
    return np.linalg.eigh(rows.T @ rows)[1].T[::-1]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The first inliers of a placement. Residuals are in units of the orbit's radius."""

    placement: Placement

    @property
    def orbit(self) -> Orbit:
        return self.placement.orbit

    @cached_property
    def n_inliers(self) -> int:
        return int(np.count_nonzero(self.placement.inliers))

    @cached_property
    def _rows(self) -> Array:
        # A thick orbit differs little from a blob, and needs every row to show it.
        thick = self.placement.variance > (0.2 * self.orbit.radius) ** 2 and self.orbit.dim == 1
        return np.flatnonzero(self.placement.inliers)[: None if thick else ROWS]

    @cached_property
    def points(self) -> Array:
        return self.placement.points.take(self._rows, axis=0)

    @cached_property
    def elements(self) -> Array:
        return self.placement.elements.take(self._rows, axis=0)

    @cached_property
    def standard(self) -> Array:
        return self.orbit.standard(self.elements)

    @cached_property
    def inside(self) -> Array:
        """The points in the orbit's span."""
        return (self.points - self.orbit.center) @ self.orbit.in_span[1]

    @cached_property
    def projections(self) -> Array:
        """The nearest points of the orbit, in its span."""
        return self.standard @ self.orbit.in_span[0].matrix.T

    @cached_property
    def probes(self) -> Probes:
        return Probes(self.orbit.in_span[0])

    @cached_property
    def places(self) -> Array:
        """The projections, moved so that their distances are those along the orbit."""
        return self.probes.place(self.elements, self.projections)

    @property
    def arc_angles(self) -> Array:
        """Each row's position along a curve, as an angle in proportion to length."""
        return np.arctan2(self.places[:, 1], self.places[:, 0])

    @cached_property
    def ordered(self) -> Array:
        """The points, in their order round a curve."""
        return self.points[np.argsort(self.elements[:, 0])]

    @cached_property
    def steady(self) -> bool:
        """Whether the rows follow one another at even steps, which the noise does not hide."""
        ordered = self.ordered
        once, twice = (
            np.linalg.norm(ordered - np.roll(ordered, k, axis=0), axis=1) for k in (1, 2)
        )
        even = median(np.abs(np.diff(np.log(once + 1e-300)))) < _STEADY
        return even and median(twice) > 1.28 * median(once)

    @property
    def normals(self) -> int:
        return max(len(self.orbit.center) - self.orbit.dim, 1)

    @cached_property
    def _hat(self) -> Array:
        """Rows whose products are the entries of the regression's hat matrix."""
        design = with_constant(self.standard)
        sizes, axes = np.linalg.eigh(design.T @ design * (self.n_inliers / len(design)))
        return design @ (axes / np.sqrt(np.maximum(sizes, 1e-15 * sizes[-1])))

    @cached_property
    def residuals(self) -> Array:
        """Each is divided by one less its leverage, as in Allen's PRESS."""
        orbit, leverage = self.orbit, np.vecdot(self._hat, self._hat)
        # A point's own coordinates use up some of its dimensions, which adds to the leverage.
        leverage *= len(orbit.center) / self.normals
        residuals = self.points - orbit.center - self.standard @ orbit.matrix.T
        return residuals / (orbit.radius * np.maximum(1 - leverage, 0.1)[:, None])

    @cached_property
    def squared_distances(self) -> Array:
        """The squared residuals within the span, where the orbit has its shape."""
        inside = self.residuals @ self.orbit.in_span[1]
        return np.vecdot(inside, inside)

    @cached_property
    def noise(self) -> float:
        """The standard deviation of the residuals along one normal within the span."""
        normals = max(self.inside.shape[1] - self.orbit.dim, 1)
        return max(float(np.sqrt(self.squared_distances.mean() / normals)), EXACT)

    @property
    def uses_every_axis(self) -> bool:
        """Whether the orbit extends far beyond its residuals along every axis of the cloud."""
        orbit = self.orbit
        spans = orbit.representation.dim == len(orbit.center)
        return spans and orbit.semiaxes[-1] > 3 * self.width * orbit.radius

    @property
    def is_rounding(self) -> bool:
        """Whether the residuals are no more than the digits that a file or a float leaves out."""
        return self.width < DIGITS

    @cached_property
    def width(self) -> float:
        """The standard deviation of the residuals in the direction where it is largest."""
        return widest(self.residuals)

    @cached_property
    def leading(self) -> Array:
        """The points in the span and along the widest directions off it, which hold any sheet."""
        axes = self.orbit.in_span[1]
        outside = self.residuals[: ROWS // 4] - self.residuals[: ROWS // 4] @ axes @ axes.T
        extra = widest_axes(outside)[: min(3, len(axes) - len(axes.T))]
        return self.points[:ROWS] @ np.hstack([axes, extra.T])

    def _unpredicted(self, features: Array) -> float:
        """Return the size of what the residual of its nearest neighbour leaves of each row's."""
        neighbor = nearest(features[: ROWS // 5], features[: ROWS // 2], 2)[0][:, -1]
        own = self._hat[: len(neighbor)]
        # The fit itself pushes the residuals of close rows apart.
        apart = np.vecdot(own, self._hat[neighbor]) / np.maximum(1 - np.vecdot(own, own), 0.3)
        changes = self.residuals[: len(neighbor)] - self.residuals[neighbor]
        return rms(changes) / np.sqrt(2 + 2 * apart.clip(0, 1).sum() / len(apart))

    @cached_property
    def scatter(self) -> float:
        """The size of the residuals, less the part that varies smoothly along the orbit."""
        return self._unpredicted(self.projections)

    @cached_property
    def undistorted(self) -> bool:
        """Whether the residuals are independent of the position along the orbit."""
        some = self.residuals[: ROWS // 5]
        chance = 1.1 + 5 / np.sqrt(len(some) * self.normals)
        return bool(rms(some) <= max(np.sqrt(chance) * self.scatter, EXACT))

    @cached_property
    def single_valued(self) -> bool:
        """Whether points with the same coordinates are neighbours; on a covering they are not."""
        return self.scatter < 1.14 * self._unpredicted(self.points)

    @property
    def fills_cloud(self) -> bool:
        """The same along the leading directions alone, where noise cannot hide a sheet."""
        return self.single_valued and self.scatter < 1.14 * self._unpredicted(self.leading)

    @property
    def in_strands(self) -> bool:
        """Whether a row's neighbours share most of its residual, as on one turn of a cycle."""
        enough = len(self.points) >= ROWS // 5
        return enough and self._unpredicted(self.points) < 0.45 * self.scatter

    @property
    def wide(self) -> bool:
        """Whether the rows are too few, for their columns, to tell noise from structure."""
        return len(self.placement.points) < 5 * len(self.orbit.center)

    @cached_property
    def radial(self) -> bool:
        """Whether the residuals cross the ellipsoid around the orbit as much as other normals.

        Every orbit of the action lies on such an ellipsoid, so a wrong orbit of the right
        action errs along the ellipsoid and not across it.
        """
        orbit, axes = self.orbit.in_span
        across = self.standard @ orbit.inverse
        squares = np.vecdot(self.residuals @ axes, across) ** 2 / np.vecdot(across, across)
        return bool(squares.sum() / len(squares) + EXACT**2 > self.noise**2 / 2)

    @cached_property
    def isotropic(self) -> bool:
        """Whether no direction stands out in the residuals (Marchenko and Pastur)."""
        count, k = self.residuals.shape
        usual = rms(self.residuals) / np.sqrt(self.normals)
        edge = (1 + np.sqrt(k / count)) * usual
        spares_span = 3 * self.noise < usual and not self.wide
        return self.width <= max(1.22 * edge, EXACT) and self.radial and not spares_span
