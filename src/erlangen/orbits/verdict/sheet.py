"""A ring's nearest rival: a curved sheet, whose rows crowd towards its edge.

The sheet is a generative topographic map (Bishop, Svensen and Williams 1998) of the unit disc.
Its density is free to vary with the radius, so it can be a thin ring or a band too. What counts
is whether the rows need its middle, once their noise has been allowed for.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from ..._typing import Array
from ..data.bulk import median
from ..inference.em import Mixture
from ..models.noise import Counts, Gaussian, Noise
from ..models.orbit import inverse_gram, with_constant
from ..models.priors import Prior, normalize
from .residuals import ROWS, HeldOut, widest_axes

# A centre and seven circles, with six more nodes on each.
_CIRCLES = np.repeat(np.arange(8), [1, *range(6, 43, 6)])
_NODES = _CIRCLES / 7 * np.exp(2j * np.pi * np.arange(169) / np.maximum(6 * _CIRCLES, 1))
_COMPONENTS = 12
_HOLLOW = 0.16  # of the density on the ring, besides what thick noise spills into the middle
_MIDDLE = 0.6  # of the ring's radius
_SHARE = 0.012  # of the rows; fast turns put up to 0.008 of real head directions in the middle
_GAIN = 0.02  # nats a row, that the middle must bring
_STRAY = 5.0  # nats: no row counts for more, as it may be an outlier


@dataclass(frozen=True, eq=False)
class _Radial(Prior):
    """Independent draws, with one probability for all the nodes of a circle."""

    shares: Array

    def posterior(self, log_probs: Array) -> tuple[Array, float]:
        log_probs += np.log(self.shares + 1e-12)
        weights, log_sums = normalize(log_probs)
        return weights, float(log_sums.sum())

    def refit(self, weights: Array) -> Self:
        totals = np.bincount(_CIRCLES, weights.mean(axis=0))
        return type(self)((totals / np.bincount(_CIRCLES))[_CIRCLES])


@cache
def _polynomials(degree: int) -> Array:
    """Return a basis of the polynomials up to a degree, at the nodes."""
    columns = []
    for total in range(degree + 1):
        for order in range(total % 2, total + 1, 2):
            values = np.abs(_NODES) ** (total - order) * _NODES**order
            columns += [values.real, values.imag] if order else [values.real]
    return np.transpose(columns)


def angle_view(points: Array, angles: Array) -> Array:
    """Return the linear view of points that best shows their angles, as complex numbers.

    Any sheet or solid that a ring bounds must cross the middle of it, however it is curved.
    """
    design = with_constant(points)
    return design @ (inverse_gram(design) @ (design.T @ np.exp(1j * angles)))


def is_dense_inside(held: HeldOut) -> bool:
    """Whether the middle of a ring is too dense, beside the ring itself, for a hole."""
    radii = np.abs(angle_view(held.inside, held.elements[:, 0]))
    low, middle, high = np.quantile(radii, [0.25, 0.5, 0.75])
    expected = (0.4 * middle) ** 2 / (high**2 - low**2 + 1e-300) * len(radii) / 2
    return bool(np.count_nonzero(radii < 0.4 * middle) > (_HOLLOW + 2 * held.noise**2) * expected)


def spans_middle(held: HeldOut, counts: Array | None) -> bool:
    """Whether a sheet explains the rows in the middle of a ring, as no band and its noise do.

    Where the cloud was made from `counts`, the sheet is fitted to those: a row with few of them
    lies near the middle, but says little.
    """
    placement, radius = held.placement, held.orbit.radius
    # The ring may have taken the middle for outliers.
    rows = np.flatnonzero(placement.squared_distances <= max(placement.cut, radius**2))[:ROWS]
    points = placement.points[rows] - placement.points[rows].mean(axis=0)
    axes = widest_axes(points)[:_COMPONENTS].T
    points = points @ axes / radius
    view = angle_view(points, placement.elements[rows, 0])
    edge = _MIDDLE * median(np.abs(view))
    # With no normals beside it, a sheet cannot be told from noise or outliers.
    if points.shape[1] < 4 or np.mean(np.abs(view) < edge) < _SHARE:
        return False

    sheet = (
        _fit(points, Gaussian("isotropic"), view)
        if counts is None
        else _fit(counts[rows], Counts(), view)
    )
    design, weights = sheet.design, sheet.weights
    # The regression of anything known of the rows on the nodes, as in an M-step.
    smoother = design @ inverse_gram(np.sqrt(weights.sum(axis=0))[:, None] * design) @ design.T
    left = points - weights @ (smoother @ (weights.T @ points))
    if median(np.vecdot(left, left)) > 4 * median(((held.residuals @ axes) ** 2).sum(axis=1)):
        return False  # the ring has finer bends than the sheet can follow

    within = weights @ (np.abs(smoother @ (weights.T @ view)) < edge)
    # By Bayes' rule, this is each row's likelihood with the middle over that without.
    gains = np.log1p(-0.999 * within.mean()) - np.log(np.maximum(1 - within, np.exp(-_STRAY)))
    return bool(gains.mean() > _GAIN and np.mean(within * (np.abs(view) < edge)) > _SHARE)


def _fit(rows: Array, noise: Noise, view: Array) -> Mixture:
    """Run EM from each row's place in the view."""
    design = _polynomials(3 + (len(rows) >= 200) + (len(rows) >= 600))
    nodes = np.abs(view[:, None] / np.quantile(np.abs(view), 0.9) - _NODES).argmin(axis=1)
    frequencies = np.r_[0, np.full(design.shape[1] - 1, 0.5)]
    return Mixture.at_nodes(rows, nodes, design, frequencies, noise, _Radial(np.zeros(0))).fitted(6)
