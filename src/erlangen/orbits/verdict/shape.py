"""Has each point one coordinate, and is the orbit all that there is to the cloud?"""

from typing import NamedTuple

import numpy as np

from ..._neighbors import nearest, spacing, squared_distances
from ..._typing import Array
from ..data.bulk import median
from .residuals import ROWS, HeldOut, rms, widest_axes

_ALONG = 0.22  # of a squared step: real strides keep 0.33, and paths through an arena 0.1
_SMALL = 0.5  # in radii: a larger circle shows in the tests of the whole orbit
_HOLLOW = 3.3  # a radius over its deviation: 1.9 in a Gaussian plane, and 2.8 in a filled disc
_AS_WIDE = 0.4  # in variance; two sheets fitted to a Gaussian leave 0.57 of their own
_REACH = 3.0  # deviations of the noise, within which two parts of an orbit are one


def ambiguous_share(held: HeldOut) -> float:
    """Return the share of the rows that a distant part of the orbit explains nearly as well.

    An open curve is a closed one traced there and back, and a band is a flattened torus. Parts
    are distant if they would be so, were the same harmonics at right angles to each other.
    """
    # A fit smooths a sharp crossing into two bends that stop short of each other.
    orbit = held.orbit.in_span[0]
    reach = orbit.radius * max(_REACH * held.noise, min(2 * _REACH * held.noise, 0.15))
    standard, unfold = orbit.grid[1][:2048], orbit.isometric.matrix
    reach = np.hypot(reach, held.probes.radius(1 / len(standard)))
    own = ((held.inside - held.projections)[:ROWS] ** 2).sum(axis=1, keepdims=True)
    near = squared_distances(held.inside[:ROWS], standard @ orbit.matrix.T) < own + reach**2
    apart = squared_distances(held.standard[:ROWS] @ unfold, standard @ unfold)
    # The two sides of a sharp tip are near each other too, but not far apart along the orbit.
    beyond_tips = min(40 * held.noise, 1.0) * orbit.radius
    far = np.clip(max(4 * reach, beyond_tips), 0.5 * orbit.radius, 1.5 * orbit.radius)
    distant = apart > far**2
    return float((near & distant).any(axis=1).mean())


def leaves_a_direction(held: HeldOut, *, evident: bool = False) -> bool:
    """Whether the residuals are, in some direction, nearly as wide as the orbit itself.

    The orbit is then one factor of a larger structure, or one pattern among many. But among many
    columns even noise has a wide direction, which is no fault of an `evident` orbit.
    """
    offsets = held.projections - held.projections.sum(axis=0) / len(held.projections)
    variances, axes = np.linalg.eigh(offsets.T @ offsets / len(offsets) / held.orbit.radius**2)
    # An orbit turns in a plane at least, so its second axis counts against any residual.
    if held.width**2 > _AS_WIDE * variances[-2]:
        return True
    # It needs one axis more than its dimension, to be closed: a flat sphere is a disc.
    last = -held.orbit.dim - 1
    across = held.residuals @ (held.orbit.in_span[1] @ axes[:, last])
    if rms(across) ** 2 > _AS_WIDE * variances[last]:
        return True
    return held.width > max(1 / 3, 1.3 * held.noise) and not (evident and held.isotropic)


def has_idle_factor(held: HeldOut) -> bool:
    """Whether the orbit's slowest motion is round a small circle that the rows do not trace.

    A plane of noise has a phase, and two binary columns lie on a circle. Either would pass for one
    more factor of the group, since tests on the scale of the whole orbit cannot see it.
    """
    orbit = held.orbit
    speed = orbit.speeds[0] / orbit.radius
    if speed > _SMALL:
        return False
    slowest = np.linalg.eigh(orbit.velocity_gram)[1][:, -orbit.dim]
    turn = np.tensordot(slowest, orbit.representation.generators, 1)
    # The accelerations point to the centre of the circle, from the rows and from all round it.
    rows, probes = (
        each @ (orbit.matrix @ turn @ turn).T for each in (held.standard, orbit.grid[1])
    )
    plane = widest_axes(probes)[:2].T
    rows, probes = (each[:ROWS] @ plane / rms(probes) for each in (rows, probes))
    if speed * rms(probes[:, 1]) < _HOLLOW * rms(held.residuals @ plane[:, 1]):
        return True
    own, usual = (
        np.mean(squared_distances(probes[:128], each) < 0.3**2, axis=1) for each in (rows, probes)
    )
    return bool(np.mean(own < usual / 16) > 0.25)  # as six places or fewer leave it


class CrossSection(NamedTuple):
    """The residuals along their widest direction, which may turn with the orbit."""

    width: float
    kurtosis: float


def cross_section(held: HeldOut) -> CrossSection:
    """Measure each row along the widest direction of the residuals of the rows around it."""
    axes = widest_axes(held.residuals[: ROWS // 4])[:12]
    residuals, size = held.residuals @ axes.T, max(min(len(held.points) // 12, 64), 8)
    around = residuals[nearest(held.places[: ROWS // 2], held.places[:ROWS], size + 1)[0]]
    middle = around[:, 1:].mean(axis=1, keepdims=True)
    own, around = (around - middle)[:, 0], (around - middle)[:, 1:]
    variances, directions = np.linalg.eigh(around.mT @ around / size)
    along = np.vecdot(own, directions[..., -1])
    scores = along**2 / (variances[:, -1] + 1e-300)
    kurtosis = np.mean(scores**2) / (scores.mean() ** 2 + 1e-300)
    return CrossSection(float(np.sqrt(np.mean(along**2))), float(kurtosis))


def is_circling(held: HeldOut) -> bool:
    """Whether most rows lie between their two nearest, on a path that runs along the orbit."""
    points = held.points[:ROWS]
    near = nearest(points[:200], points, 3)[0][:, 1:].T
    ahead, behind = points[near] - points[:200]
    steps, along = ahead - behind, np.subtract(*held.projections[near])
    between = np.mean(np.vecdot(ahead, behind) < 0) > 0.75
    return bool(
        between and np.mean(np.vecdot(along, along) > _ALONG * np.vecdot(steps, steps)) > 0.5
    )


def more_structure(points: Array, inliers: Array) -> bool:
    """Whether many outliers lie as close together as the inliers: they are a structure too."""
    points, inliers = points[:ROWS], inliers[:ROWS]
    if inliers.mean() > 0.92:
        return False
    return median(spacing(points[~inliers])) < 2 * median(spacing(points[inliers]))
