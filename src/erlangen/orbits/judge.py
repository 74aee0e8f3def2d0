"""The verdict on one fitted orbit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._typing import Array
from ..groups import Representation, Symmetry
from .coverage import Probes, ball_log_volume, separation
from .locate import EXACT
from .model import inverse_gram, with_constant
from .neighbors import median, nearest, spacing
from .refine import Placement

_ROWS = 600  # enough for every statistic below
MIN_GAIN = 0.05  # nats a point; a ring reaches it while its noise is under a quarter of its radius
_MIN_COVERAGE = 0.48  # half, less the gaps that sampling leaves at the ends of an arc
_CHANCE_HOLES = 0.02  # share of an orbit, for each dimension, that sampling may leave in holes
_CLEARLY_MORE, _FAR_MORE = 0.2, 3.0  # nats a point
_LAYERED = 1.45  # noise gives 1, and a sheet about 2
_CLUSTERED = 4.1  # spreads between centres; the density between them falls to a quarter
_THIN = 0.02  # scatter below this share of the radius cannot hide another dimension


@dataclass(frozen=True, eq=False)
class Finding:
    """A fitted orbit, with the evidence for and against it. Each figure is computed on demand.

    All residuals are held out: each is scaled to what it would be without its own point.
    """

    placement: Placement
    rule: str = "free"
    symmetry: Symmetry | None = None

    @cached_property
    def _probes(self) -> Probes:
        return Probes(self._in_span[0])

    @cached_property
    def _in_span(self) -> tuple:
        return self.placement.orbit.in_span

    @cached_property
    def _rows(self) -> Array:
        return np.flatnonzero(self.placement.inliers)

    @cached_property
    def _parts(self) -> tuple[Array, Array]:
        """The feet of some inliers, in the orbit's span, and their held-out residuals."""
        placement, rows = self.placement, self._rows[:_ROWS]
        orbit = placement.orbit
        standard = orbit.standard(placement.elements[rows])
        design = with_constant(standard)
        leverage = np.vecdot(design @ inverse_gram(design), design) * len(rows) / len(self._rows)
        # A point's own coordinates use up some of its dimensions, which adds to the leverage.
        leverage *= placement.points.shape[1] / max(placement.points.shape[1] - orbit.dim, 1)
        residuals = placement.points[rows] - orbit.center - standard @ orbit.matrix.T
        return standard @ self._in_span[0].matrix.T, residuals / np.maximum(1 - leverage, 0.1)[
            :, None
        ]

    @cached_property
    def _noise(self) -> float:
        """The standard deviation of a held-out residual along one normal within the span."""
        orbit = self.placement.orbit
        inside = self._parts[1] @ self._in_span[1]
        variance = np.vecdot(inside, inside).mean() / max(inside.shape[1] - orbit.dim, 1)
        return max(float(np.sqrt(variance)), EXACT * orbit.radius)

    @cached_property
    def gain(self) -> float:
        """The log-likelihood a point gains from a noisy orbit over a structureless cloud.

        That cloud is the filled ellipsoid of the same covariance, a harder rival than the
        Gaussian. A long orbit pays for its volume, so passing near everything earns nothing.
        """
        orbit = self.placement.orbit
        inside = self.placement.points[self._rows[:_ROWS]] @ self._in_span[1]
        count, m = inside.shape
        if count < 2 * m + 2 or not orbit.dim < m <= len(orbit.center):
            return -np.inf
        inside = inside - inside.mean(axis=0)
        spread = np.linalg.slogdet((m + 2) * inside.T @ inside / count)[1] / 2
        normal = (m - orbit.dim) * np.log(np.sqrt(2 * np.pi * np.e) * self._noise)
        gain = ball_log_volume(m) + spread - self._probes.log_volume - normal
        return float(gain * self.placement.inliers.mean())

    @property
    def representation(self) -> Representation:
        return self.placement.orbit.representation

    @property
    def promising(self) -> bool:
        """Whether the fit passes the tests that a few rows are enough for."""
        return (self._close or self.gain > 0) and not self._incomplete

    @property
    def _close(self) -> bool:
        return self.placement.variance < (_THIN * self._radius) ** 2

    @cached_property
    def _incomplete(self) -> bool:
        feet = self._parts[0] - self._parts[0].mean(axis=0)
        return bool(self._widest > 0.4 * np.linalg.eigvalsh(feet.T @ feet)[-1] / len(feet))

    @cached_property
    def coverage(self) -> float:
        return self._probes.coverage(self._parts[0])

    @property
    def closed(self) -> bool:
        """Whether the points visit the whole orbit."""
        return self.coverage >= 1 - _CHANCE_HOLES * max(self.placement.orbit.dim, 2)

    @cached_property
    def _scatter(self) -> Array:
        """What is left of the residuals once neighbours along the orbit have predicted them."""
        feet, residuals = self._parts
        neighbor = nearest(feet[: _ROWS // 3], feet, 2)[0][:, 1]
        return (residuals[: len(neighbor)] - residuals[neighbor]) / np.sqrt(2)

    @cached_property
    def _relative_scatter(self) -> float:
        return float(np.sqrt(np.vecdot(self._scatter, self._scatter).mean())) / self._radius

    @property
    def _radius(self) -> float:
        return self.placement.orbit.radius

    @cached_property
    def undistorted(self) -> bool:
        """Whether the residuals are independent of the position along the orbit."""
        residuals = self._parts[1]
        total = np.vecdot(residuals, residuals).mean() / self._radius**2
        freedom = len(self._scatter) * max(residuals.shape[1] - self.placement.orbit.dim, 1)
        slack = 1.1 + 5 / np.sqrt(freedom)
        return bool(total <= max(slack * self._relative_scatter**2, EXACT**2))

    @cached_property
    def _widest(self) -> float:
        """The variance of the residuals in the direction where it is largest."""
        residuals = self._parts[1]
        return float(np.linalg.eigvalsh(residuals.T @ residuals)[-1] / len(residuals))

    @cached_property
    def radial_share(self) -> float:
        """The variance across the ellipsoid that holds the orbit, relative to all normals.

        Every orbit of the action lies on such an ellipsoid, so a wrong orbit of the right
        action errs along the ellipsoid and not across it.
        """
        (feet, residuals), (orbit, axes) = self._parts, self._in_span
        across = feet @ np.linalg.pinv(orbit.matrix @ orbit.matrix.T, hermitian=True)
        radial = np.vecdot(residuals @ axes, across) ** 2 / np.vecdot(across, across)
        return float((radial.mean() + (EXACT * self._radius) ** 2) / self._noise**2)

    @cached_property
    def _isotropic(self) -> bool:
        residuals = self._parts[1]
        count, k = residuals.shape
        mean = np.vecdot(residuals, residuals).mean() / max(k - self.placement.orbit.dim, 1)
        limit = max(1.5 * (1 + np.sqrt(k / count)) ** 2 * mean, (EXACT * self._radius) ** 2)
        return self._widest <= limit and self.radial_share > 0.5

    @cached_property
    def layering(self) -> float:
        """How much closer together the points lie than they would if their scatter were noise.

        Sheets, strands and bands around an orbit leave most of the space near it empty.
        """
        if min(self._relative_scatter, np.sqrt(self._widest) / self._radius) < _THIN:
            return 1.0
        placement, rows, axes = self.placement, self._rows[: 3 * _ROWS], self._in_span[1]
        feet = placement.orbit.points(placement.elements[rows])
        outside = self._scatter - self._scatter @ axes @ axes.T
        extra = min(2, axes.shape[0] - axes.shape[1])
        axes = np.hstack([axes, np.linalg.svd(outside, full_matrices=False)[2][:extra].T])
        feet, points = feet @ axes, placement.points[rows] @ axes
        around, residuals = nearest(feet, feet, 9)[0][:, 1:], points - feet
        smooth = feet + residuals[around].mean(axis=1)
        deviation = np.sqrt(((residuals - residuals[around[:, 0]]) ** 2).sum(axis=1).mean() / 2)
        deviation /= np.sqrt(max(axes.shape[1] - placement.orbit.dim, 1))
        noisy = smooth + deviation * np.random.default_rng(0).standard_normal(points.shape)
        return median(spacing(noisy, 2, _ROWS)) / (median(spacing(points, 2, _ROWS)) + 1e-300)

    @cached_property
    def _single_valued(self) -> bool:
        """Whether points with the same coordinates are neighbours; on a covering they are not."""
        residuals = self._parts[1]
        points = self.placement.points[self._rows[:_ROWS]]
        neighbor = nearest(points[: len(self._scatter)], points, 2)[0][:, 1]
        least = (residuals[: len(neighbor)] - residuals[neighbor]) / np.sqrt(2)
        return bool((self._scatter**2).sum() < 1.3 * (least**2).sum())

    @property
    def _clustered(self) -> bool:
        """Whether the points form a few clusters, in the input's metric or in the orbit's own."""
        orbit, feet = self._in_span[0], self._parts[0]
        forms = () if self._close else (feet, feet @ np.linalg.pinv(orbit.matrix).T)
        return any(separation(form, orbit.dim) > _CLUSTERED for form in forms)

    @cached_property
    def shared(self) -> bool:
        """Whether many outliers lie as close together as the inliers: they are a structure too."""
        points, inliers = self.placement.points[: 2 * _ROWS], self.placement.inliers[: 2 * _ROWS]
        if inliers.mean() > 0.92:
            return False
        return median(spacing(points[~inliers])) < 2 * median(spacing(points[inliers]))

    @cached_property
    def objection(self) -> str | None:
        """Why the cloud is not this orbit, in words, or None if it is."""
        if self.gain < MIN_GAIN:
            return "fits no better than a cloud with no structure"
        if self._incomplete:
            return "leaves out a direction along which the cloud is about as wide"
        if self.coverage < _MIN_COVERAGE:
            return f"is visited along only {self.coverage:.0%} of its extent"
        if self._probes.missing_dimensions(self._parts[0], self._noise) > 0.6:
            return "has more dimensions than the cloud, which lies on it in clumps or strands"
        if self._clustered:
            return "passes through a few separate clusters"
        if not self.closed and not self.undistorted:
            return "is not closed by the points, and does not fit them to the level of the noise"
        if self.layering > _LAYERED:
            return "runs through a cloud that spreads around it in sheets or strands"
        if self.shared and self.placement.inliers.mean() < 0.7:
            return "holds only one part of the cloud"
        return None

    @property
    def _spans_all(self) -> bool:
        return self.representation.dim >= len(self.placement.orbit.center) - 1

    @property
    def truncated(self) -> bool:
        """Whether this finite fit leaves a distortion that more harmonics have room to take up."""
        return self.rule == "free" and not (self._spans_all or self.undistorted)

    @cached_property
    def conclusive(self) -> bool:
        """Whether this is an orbit and nothing is left for another to explain."""
        if self.objection or self.shared:
            return False
        if self.rule != "free":
            return self._single_valued
        # Points just beyond the inliers are a misfit that tails off, not outliers.
        fringe = ~self.placement.inliers & (self.placement.squares < 2 * self.placement.cut)
        doubtful = fringe if self.closed else ~self.placement.inliers
        noise_alone = self.undistorted and self._isotropic and doubtful.mean() < 0.01
        return noise_alone or (self._spans_all and self._relative_scatter < _THIN)


def _standing(finding: Finding, handicap: float = 0.0) -> tuple[bool, bool, bool, float]:
    passes = not finding.objection
    return (
        passes,
        passes and not finding.shared,
        passes and not finding.truncated,
        finding.gain - handicap,
    )


def best_of(findings: list[Finding]) -> Finding | None:
    """Return the finding that describes the cloud best, whether it makes an orbit of it or not.

    That is the best one with no objection, unless another of its dimension fits to the noise
    and gains far more: a short arc is no ring, though a loose ring passes near it.
    """
    best = None
    for found in findings:  # earlier findings are simpler, so a later one must do clearly better
        if best is None or _standing(found, _CLEARLY_MORE) > _standing(best):
            best = found
    if best is None or best.undistorted:
        return best
    far_better = (
        found
        for found in findings
        if found.gain > best.gain + _FAR_MORE
        and found.placement.orbit.dim == best.placement.orbit.dim
        and found.undistorted
    )
    return max(far_better, key=lambda found: found.gain, default=best)
