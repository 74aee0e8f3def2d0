"""Normal noise with a size for each column, and with missing values."""

from dataclasses import replace
from typing import cast

import numpy as np

from ..._typing import Array
from ..data.bulk import outlier_cut
from ..data.columns import independent_columns, known_means
from ..models.model import Model
from ..models.noise import Gaussian
from ..models.orbit import Orbit, with_constant
from .gauss_newton import Placement, refine
from .nearest import EXACT
from .posterior import Decoder

_ROUNDS = 8
_SETTLED = 0.03  # the change in the logarithm of any deviation, in one round
_MATERIAL = 0.05  # nats a row: less does not repay giving up the plain distance


def regress(shape: Orbit, elements: Array, rows: Array) -> Orbit:
    """Fit each column's known values by least squares, given every row's coordinates."""
    known = ~np.isnan(rows)
    if known.all():
        return Orbit.regress(shape.representation, shape.base, elements, rows)
    design = with_constant(shape.standard(elements))
    grams = np.array([design[own].T @ design[own] for own in known.T])
    center = known_means(rows)
    sums = np.where(known, rows - center, 0).T @ design
    ridge = 1e-9 * len(rows) * np.eye(design.shape[1])
    affine = np.linalg.solve(grams + ridge, sums[..., None])[..., 0]
    return replace(shape, matrix=affine[:, :-1], center=center + affine[:, -1])


def resized(
    model: Model, noise: Gaussian, rows: Array, elements: Array, *, known: bool = False
) -> tuple[Gaussian, Array]:
    """Return the noise that some rows leave, and the degrees of freedom of each column.

    Unless they are `known`, a row's own coordinates use up freedom in the columns that determine
    them most.
    """
    orbit = model.orbit
    residuals, roots = noise.residuals(rows, model.eta(elements))
    freedom = 1.0 * (roots > 0).sum(axis=0)
    if not known:
        standard = orbit.standard(elements[:500])
        tangents = standard @ (orbit.velocities.mT @ model.span.maps) * roots[:500]
        frames, speeds, _ = np.linalg.svd(tangents.transpose(1, 2, 0), full_matrices=False)
        freedom -= len(rows) * (frames**2 * (speeds > 1e-6 * speeds[:, :1])[:, None]).sum(2).mean(0)
    freedom *= 1 - (orbit.representation.dim + 1) / len(rows)
    freedom = np.maximum(freedom, 0.05 * len(rows))
    totals = (noise.residuals(rows, noise.null(rows)[1])[0] ** 2).sum(axis=0)
    return noise.resized((residuals**2).sum(axis=0), freedom, totals), freedom


def columns_differ(model: Model, rows: Array, elements: Array) -> bool:
    """Whether each column has a noise of its own size: Bartlett's statistic, at Schwarz's price."""
    noise = cast(Gaussian, model.noise)
    residuals = noise.residuals(rows, model.eta(elements))[0]
    squares = np.vecdot(residuals, residuals)
    kept = squares <= outlier_cut(squares)
    own, freedom = resized(model, replace(noise, name="columns"), rows[kept], elements[kept])
    varies = np.fmax.reduce(rows) > np.fmin.reduce(rows)
    deviations, freedom = own.deviations[varies], freedom[varies]
    variances = (deviations / deviations.max()) ** 2 + 1e-30
    gain = freedom @ np.log(variances @ freedom / freedom.sum() / variances) / 2
    price = len(freedom) * np.log(kept.sum()) / 2 + _MATERIAL * kept.sum()
    return bool(gain > price) and independent_columns(residuals[kept])


def telling_rows(rows: Array, orbit: Orbit) -> Array:
    """Return a mask that leaves out rows with so few known values that they fit anywhere."""
    spare = (~np.isnan(rows)).sum(axis=1) - orbit.dim
    return spare >= min(2, np.median(spare))


def fit_normal(
    shape: Orbit, elements: Array, found: Array, rows: Array, noise: Gaussian, *, free: bool
) -> tuple[Model, Array]:
    """Fit thin normal noise: weigh the columns, fill in the gaps, take a Gauss-Newton step.

    `elements` are known for the rows `found`. Unless the fit is `free`, a rule fixes its
    coordinates, and they stay as they are. Also returns the elements of all the rows.
    """
    known, kept, noise = ~np.isnan(rows), found, noise.null(rows[found])[0]
    telling = telling_rows(rows, shape)
    model = Model.of(regress(shape, elements, rows[found]), noise)
    for round_ in range(_ROUNDS):
        before, noise = noise, resized(model, noise, rows[kept], elements)[0]
        model = Model.of(model.whole_orbit, noise)
        everywhere = Decoder(model).modes(rows)
        change = np.abs(np.log(noise.deviations / before.deviations)).max()
        if not free or (round_ > 1 and change < _SETTLED):
            break
        squares = (noise.residuals(rows, model.eta(everywhere))[0] ** 2).sum(axis=1)
        cut = max(outlier_cut(squares[telling]), (EXACT * model.orbit.radius) ** 2)
        kept = np.flatnonzero(telling & (squares <= cut))
        elements = everywhere[kept]
        model = Model.of(regress(model.orbit, elements, rows[kept]), noise)
        points = model.span.reduce(np.where(known[kept], rows[kept], model.eta(elements)))
        placement = refine(Placement.near(model.orbit, points, elements), max_steps=3)
        model = Model.of(Model(model.span, placement.orbit, noise).whole_orbit, noise)
        elements = placement.elements
    return model, everywhere
