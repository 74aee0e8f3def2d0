"""Is the orbit only the edge of something filled: a ring of a sheet, or a sphere of a solid?

The rival is a generative topographic map (Bishop, Svensen and Williams 1998) of the unit ball.
Its density is free to vary with the radius, so it can be a thin shell or a band too. What counts
is whether the rows need its middle, once their noise has been allowed for.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._neighbors import closest
from ..._typing import Array
from ..data.bulk import median
from ..inference.em import Mixture
from ..inference.monomials import monomial_factors, monomial_values
from ..models.noise import Counts, Gaussian, Noise
from ..models.orbit import Orbit, inverse_gram, with_constant
from ..models.priors import Prior, normalize
from .residuals import HeldOut, widest_axes

_HOLLOW = 0.16  # of the density on a ring, besides what thick noise spills into the middle
_SHELLS = {2: 7, 3: 4}  # of nodes around the centre, by the dimension of the ball
_ROWS, _COMPONENTS = 2500, 12
_MIDDLE = 0.36  # of the volume that the orbit encloses
_SHARE = 0.014  # of the rows; fast turns put about half as many real head directions there
_GAIN = 0.02  # nats a row, that the middle must bring
_STRAY = 5.0  # nats: no row counts for more, as it may be an outlier


def encloses(orbit: Orbit) -> bool:
    """Whether an orbit is a ring or a sphere."""
    return orbit.dim == 1 or (orbit.dim == 2 and orbit.representation.sizes[0] == 3)


def _view(points: Array, orbit: Orbit, elements: Array) -> Array:
    """Return the linear view of points that best shows their place on a unit circle or sphere.

    Whatever fills the orbit must cross the middle of this view, however it is curved.
    """
    if orbit.dim == 1:
        directions = np.hstack([np.cos(elements[:, :1]), np.sin(elements[:, :1])])
    else:
        directions = orbit.standard(elements)[:, :3]
    design = with_constant(points)
    return design @ (inverse_gram(design) @ (design.T @ directions))


def is_dense_inside(held: HeldOut) -> bool:
    """Whether the middle of a ring is too dense, beside the ring itself, for a hole."""
    radii = np.linalg.norm(_view(held.inside, held.orbit, held.elements), axis=1)
    low, middle, high = np.quantile(radii, [0.25, 0.5, 0.75])
    expected = (0.4 * middle) ** 2 / (high**2 - low**2 + 1e-300) * len(radii) / 2
    return bool(np.count_nonzero(radii < 0.4 * middle) > (_HOLLOW + 2 * held.noise**2) * expected)


def spans_middle(held: HeldOut, counts: Array | None) -> bool:
    """Whether a filled ball explains the rows in the middle, as no band and its noise do.

    Where the cloud was made from `counts`, the ball is fitted to those: a row with few of them
    lies near the middle, but says little.
    """
    placement, radius = held.placement, held.orbit.radius
    # The orbit may have taken the middle for outliers.
    rows = np.flatnonzero(placement.squared_distances <= max(placement.cut, radius**2))[:_ROWS]
    points = placement.points[rows] - placement.points[rows].mean(axis=0)
    axes = widest_axes(points)[:_COMPONENTS].T
    points = points @ axes / radius
    view = _view(points, held.orbit, placement.elements[rows])
    radii, dim = np.linalg.norm(view, axis=1), view.shape[1]
    edge = _MIDDLE ** (1 / dim) * median(radii)
    central = radii < edge
    # With hardly a normal beside it, a ball cannot be told from noise or outliers.
    if points.shape[1] < dim + 2 or central.mean() < _SHARE:
        return False

    values, noise = (points, Gaussian("isotropic")) if counts is None else (counts[rows], Counts())
    ball = _fit_ball(values, noise, view / np.quantile(radii, 0.9))
    design, weights = ball.design, ball.weights
    # The regression of anything known of the rows on the nodes, as in an M-step.
    smoother = design @ inverse_gram(np.sqrt(weights.sum(axis=0))[:, None] * design) @ design.T
    left = points - weights @ (smoother @ (weights.T @ points))
    ratio = median(np.vecdot(left, left)) / median(((held.residuals @ axes) ** 2).sum(axis=1))
    if dim == 2 and ratio > 4:
        return False  # the curve itself winds through the middle, more finely than a disc can

    within = weights @ (np.linalg.norm(smoother @ (weights.T @ view), axis=1) < edge)
    # By Bayes' rule, this is each row's likelihood with the middle over that without.
    gains = np.log1p(-0.999 * within.mean()) - np.log(np.maximum(1 - within, np.exp(-_STRAY)))
    # Normal noise cannot allow for quiet rows, so more may stray if the ball leaves much scatter.
    allowed = _SHARE * (np.clip(4 * ratio, 1, 1.9) if counts is None else 1)
    return bool(gains.mean() > _GAIN and np.mean(within * central) > allowed)


def _fit_ball(rows: Array, noise: Noise, view: Array) -> Mixture:
    """Fit a polynomial map of a lattice in the unit ball, from each row's place in a view."""
    dim = view.shape[1]
    count = _SHELLS[dim]
    lattice = np.indices((2 * count + 1,) * dim).reshape(dim, -1).T - count
    shells = np.linalg.norm(lattice, axis=1).round().astype(int)
    nodes, shells = lattice[shells <= count] / count, shells[shells <= count]
    degree = 3 + (len(rows) >= 200 * (dim - 1)) + (len(rows) >= 600 and dim == 2)
    design = monomial_values(nodes, monomial_factors(dim, degree)).T
    frequencies = np.r_[0, np.full(design.shape[1] - 1, 0.5)]
    start = Mixture.at_nodes(
        rows, closest(view, nodes), design, frequencies, noise, _Radial(shells)
    )
    return start.fitted(6)


@dataclass(frozen=True, eq=False)
class _Radial(Prior):
    """Independent draws, with one probability for all the nodes of a shell."""

    shells: Array
    shares: Array | float = 1.0

    def posterior(self, log_probs: Array) -> tuple[Array, float]:
        log_probs += np.log(self.shares + 1e-12)
        weights, log_sums = normalize(log_probs)
        return weights, float(log_sums.sum())

    def refit(self, weights: Array) -> Self:
        means = np.bincount(self.shells, weights.mean(axis=0)) / np.bincount(self.shells)
        return replace(self, shares=means[self.shells])
