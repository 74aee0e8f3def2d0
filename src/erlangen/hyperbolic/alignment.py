"""Find the isometry that best lays one cloud of weighted points over another.

Isometries keep L2 norms, so the L2 distance of two kernel estimates is least where their overlap
``sum w_i v_j k(d(x_i, g y_j))`` is greatest. The clouds are centred, an FFT scores every rotation
and reflection at once, and Newton's method on the whole group polishes the best few.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import fft

from .._typing import Array
from .geometry import as_hyperboloid, distance, karcher_mean, slide
from .haversine import haversine_factors
from .kernels import Kernel, kernel_moments, kernel_sums

# The polar grid that scores rotations. It only has to land in the basin of Newton's method.
_RINGS, _SECTORS = 12, 128
# The search costs the product of the two sizes, so larger clouds are searched on this many points.
_SEARCH_POINTS = 512
# Newton's method stops when it expects to add less than this share to the overlap.
_TOLERANCE = 1e-10
_NEWTON_STEPS = 30
# A climb is credited with this multiple of its linear gain, four times what a parabola would give.
_OPTIMISM = 2.0

# Two translations and a rotation of the hyperboloid, and the form whose value is cosh(distance).
_GENERATORS = np.array(
    [
        [[0, 1, 0], [1, 0, 0], [0, 0, 0]],
        [[0, 0, 1], [0, 0, 0], [1, 0, 0]],
        [[0, 0, 0], [0, 0, -1], [0, 1, 0]],
    ]
)
_FORM = np.diag([1.0, -1.0, -1.0])
# The haversine is (x . FORM y - 1) / 2; these give its two derivatives along the group.
_FIRST = _FORM @ _GENERATORS / 2
_SECOND = (_FIRST[:, None] @ _GENERATORS + _FIRST @ _GENERATORS[:, None]) / 2
# The columns of `kernel_moments` that hold each entry of a symmetric 3 x 3 matrix.
_SYMMETRIC = np.array([[4, 5, 6], [5, 7, 8], [6, 8, 9]])


class Cloud(NamedTuple):
    """Weighted points in polar coordinates."""

    r: Array
    theta: Array
    weights: Array

    def slid(self, length: float, direction: float) -> "Cloud":
        """Return the cloud translated by `length` towards `direction`."""
        return Cloud(*slide(self.r, self.theta, length, direction), self.weights)

    def turned(self, angle: float, sign: int = 1) -> "Cloud":
        """Return the cloud with the angles ``sign * theta + angle``."""
        return Cloud(self.r, sign * self.theta + angle, self.weights)

    def take(self, rows: Array) -> "Cloud":
        """Return some of the points."""
        return Cloud(*(column[rows] for column in self))


def align(fixed: Cloud, moving: Cloud, kernel: Kernel, n_starts: int) -> Cloud:
    """Return `moving` after the isometry that maximises its overlap with `fixed`.

    With one start, the clouds are centred at their Karcher means. With more, the search also
    centres them at their densest points, and polishes `n_starts` rotations for each centring.
    """
    rows = [representatives(cloud, _SEARCH_POINTS) for cloud in (fixed, moving)]
    centres = [(karcher_mean(*fixed), karcher_mean(*moving))]
    if n_starts > 1:
        centres.append((_mode(fixed.take(rows[0]), kernel), _mode(moving.take(rows[1]), kernel)))
    climbs = []
    for centre, moving_centre in centres:
        target, heading = _standardise(fixed, centre)
        source, _ = _standardise(moving, moving_centre)
        target = target.take(rows[0])
        for angle, sign in _rotations(target, source.take(rows[1]), kernel, n_starts):
            climb = _climb(target, source.turned(angle, sign), rows[1], kernel)
            climbs.append((next(climb), climb, heading, centre))
    # A race: always advance the climb that promises most, until that one has finished.
    while True:
        climbs.sort(key=lambda entry: entry[0][0])
        (_, moved), climb, heading, centre = climbs.pop()
        state = next(climb, None)
        if state is None:
            return moved.turned(heading).slid(*centre)
        climbs.append((state, climb, heading, centre))


def turn(fixed: Cloud, moving: Cloud, kernel: Kernel) -> Cloud:
    """Return `moving` after its best rotation or reflection about the origin, to half a sector."""
    return moving.turned(*_rotations(fixed, moving, kernel, 1)[0])


def representatives(cloud: Cloud, count: int) -> Array:
    """Return up to `count` rows, spread evenly by distance from the mean, whatever their order."""
    rows = np.flatnonzero(cloud.weights)
    if rows.size <= count:
        return rows
    rows = rows[np.argsort(distance(cloud.r[rows], cloud.theta[rows], *karcher_mean(*cloud)))]
    return rows[np.linspace(0, rows.size - 1, count).astype(int)]


def _mode(cloud: Cloud, kernel: Kernel) -> tuple[float, float]:
    points = haversine_factors(cloud.r, cloud.theta)
    densest = np.argmax(kernel_sums(kernel, points, points, cloud.weights))
    return cloud.r[densest], cloud.theta[densest]


def _standardise(cloud: Cloud, centre: tuple[float, float]) -> tuple[Cloud, float]:
    """Move `centre` to the origin and the farthest point to angle 0; return that point's angle.

    Isometric clouds then coincide, up to a reflection, however fine their detail.
    """
    cloud = cloud.slid(-centre[0], centre[1])
    heading = cloud.theta[np.argmax(cloud.r)]
    return cloud.turned(-heading), heading


def _rotations(fixed: Cloud, moving: Cloud, kernel: Kernel, count: int) -> list[tuple[float, int]]:
    """Return the angles and signs of the highest peaks of the overlap, on a polar grid."""
    radii = np.linspace(0, max(fixed.r.max(), moving.r.max(), np.finfo(float).eps), _RINGS)
    angles = 2 * np.pi * np.arange(_SECTORS) / _SECTORS
    grid = haversine_factors(np.repeat(radii, _SECTORS), np.tile(angles, _RINGS))
    table = [kernel_sums(kernel, grid, point[None], np.ones(1)) for point in grid[::_SECTORS]]
    coupling = fft.rfft(np.reshape(table, (_RINGS, _RINGS, _SECTORS))).real
    first, second = (fft.rfft(_histogram(cloud, radii)) for cloud in (fixed, moving))
    field = np.einsum("im,ijm->jm", first, coupling)
    scores = fft.irfft([(field * second.conj()).sum(axis=0), (field * second).sum(axis=0)])
    peak = (scores >= np.roll(scores, 1, axis=1)) & (scores >= np.roll(scores, -1, axis=1))
    mirrored, sectors = np.nonzero(peak)
    best = np.argsort(-scores[peak], kind="stable")[:count]
    return [(angles[sectors[k]], -1 if mirrored[k] else 1) for k in best]


def _histogram(cloud: Cloud, radii: Array) -> Array:
    """Share each weight between the two nearest rings, in the nearest sector."""
    place = cloud.r / radii[1]
    ring = np.minimum(place.astype(int), _RINGS - 2)
    sector = np.rint(cloud.theta * _SECTORS / (2 * np.pi)).astype(int) % _SECTORS
    counts = np.zeros((_RINGS, _SECTORS))
    np.add.at(counts, (ring, sector), cloud.weights * (ring + 1 - place))
    np.add.at(counts, (ring + 1, sector), cloud.weights * (place - ring))
    return counts


def _climb(
    fixed: Cloud, moving: Cloud, rows: Array, kernel: Kernel
) -> Iterator[tuple[float, Cloud]]:
    """Maximise the overlap of ``moving[rows]`` with `fixed`, by a safeguarded Newton's method.

    Each step yields an optimistic forecast of the maximum, and the cloud as it stands.
    """
    x, points = as_hyperboloid(fixed.r, fixed.theta), haversine_factors(fixed.r, fixed.theta)
    velocity = np.swapaxes(x @ _FIRST, 0, 1)

    def derivatives(cloud: Cloud) -> tuple[float, Array, Array]:
        r, theta, weights = cloud.take(rows)
        sums = kernel_moments(
            kernel, points, haversine_factors(r, theta), weights, as_hyperboloid(r, theta)
        )
        sums *= fixed.weights[:, None]
        slopes = x.T @ sums[:, 1:4]
        hessian = np.sum(velocity @ sums[:, _SYMMETRIC] @ velocity.mT, axis=0)
        hessian += np.sum(_SECOND * slopes, axis=(2, 3))
        return sums[:, 0].sum(), np.sum(_FIRST * slopes, axis=(1, 2)), hessian

    overlap, gradient, hessian = derivatives(moving)
    trust = 1.0
    for _ in range(_NEWTON_STEPS):
        # Absolute curvatures make the step go uphill where the overlap is not concave, and the
        # gradient's norm keeps it within one unit of length.
        curvatures, axes = np.linalg.eigh(hessian)
        floor = _TOLERANCE * abs(overlap) + np.finfo(float).tiny
        damping = np.abs(curvatures) + np.linalg.norm(gradient) + floor
        step = trust * axes @ (gradient @ axes / damping)
        yield overlap + _OPTIMISM * step @ gradient, moving
        if step @ gradient <= floor:
            return
        trial = moving.turned(step[2]).slid(np.hypot(*step[:2]), np.arctan2(step[1], step[0]))
        result = derivatives(trial)
        if result[0] > overlap:
            moving, (overlap, gradient, hessian), trust = trial, result, min(2 * trust, 1.0)
        else:
            trust /= 4
