"""Orbits with more harmonics than the cloud has dimensions: knots, stars and doughnuts.

Nothing in the geometry fixes their coordinate. The first choice needs the fewest harmonics, found
by fitting many and removing the weakest for as long as the fit bears it. If a curve needs many
even so, as a limit cycle does, its points are spread evenly, as time spreads them.
"""

import numpy as np

from ..._typing import Array
from ..models.orbit import Orbit, inverse_gram
from .fourier import FourierBasis, HomogeneousSpace, smoothest
from .gauss_newton import Placement, refine
from .harmonics import even_angles

_FUNCTIONS = 60  # for each dimension of the orbit
_ROWS_PER_FUNCTION = 8
_ROWS = 2000
_HELD_STIFFNESS = 0.1  # a random path leaves wide holes
_FEW_TERMS = 4
_KEPT = 0.7  # of the terms, in each round of removal


def _regress(basis: FourierBasis, elements: Array, points: Array, stiffness: float = 1e-3) -> Array:
    """Return coefficients, with a slight penalty on roughness that tames empty stretches."""
    design = basis(elements)
    stiff = np.vstack([design, stiffness * np.diag(basis.frequencies**2)])
    return inverse_gram(stiff) @ (design.T @ points)


def bend(space: HomogeneousSpace, elements: Array, points: Array) -> tuple[Placement, str] | None:
    """Fit a series to points whose rough coordinates are known; name the rule that fixes them."""
    elements, points = elements[:_ROWS], points[:_ROWS]
    count, k = points.shape
    basis = smoothest(space, min(_FUNCTIONS * space.orbit.dim, count // _ROWS_PER_FUNCTION))
    if k <= space.orbit.dim or len(basis.terms) < 2:
        return None

    def fitted(basis: FourierBasis, elements: Array, kept: Array | slice, steps: int) -> Placement:
        orbit = basis.series(_regress(basis, elements[kept], points[kept]))
        return refine(Placement.near(orbit, points, elements), max_steps=steps)

    whole, rough = basis, basis.series(_regress(basis, elements, points))
    best = fitted(basis, Placement.nearest(rough, points).elements, slice(None), 2)
    cut = best.cut

    def cost(placement: Placement) -> float:
        """Schwarz's criterion, with outliers held at one distance for every fit."""
        loss = placement.loss(cut) / count + 1e-12 * rough.radius**2
        normals = count * (k - space.orbit.dim)
        return float(normals * np.log(loss) + np.log(count) * placement.orbit.matrix.size / 2)

    while len(basis.terms) > 1:
        coefficients = np.vstack([best.orbit.center, best.orbit.matrix.T])
        sizes = np.array([np.mean(coefficients[block] ** 2) for block in basis.blocks])
        fewer = basis.select(np.argsort(-sizes)[: int(_KEPT * len(sizes))])
        trial = fitted(fewer, best.elements, best.inliers, 3)
        if trial.orbit.dim < space.orbit.dim or cost(trial) > cost(best):
            break
        basis, best = fewer, trial
    best = refine(best, max_steps=4)
    if space.orbit.dim == 1 and len(basis.terms) > _FEW_TERMS:
        kept = best.inliers
        even = whole.series(_regress(whole, even_angles(best.elements[kept]), points[kept]))
        if (trial := Placement.nearest(even, points)).variance < 1.7 * best.variance:
            return trial, "even"
    return best, "smooth"


def held_series(space: HomogeneousSpace, elements: Array, points: Array) -> Orbit:
    """Regress points on the terms that rise above the noise, with the coordinates held fixed."""
    basis = smoothest(space, min(_FUNCTIONS * space.orbit.dim, len(points) // _ROWS_PER_FUNCTION))
    coefficients = _regress(basis, elements, points, _HELD_STIFFNESS)
    left = np.var(points - basis(elements) @ coefficients, axis=0).sum()
    sizes = np.array([np.sum(coefficients[block] ** 2) for block in basis.blocks])
    basis = basis.select({*range(space.orbit.dim), *np.flatnonzero(sizes > 0.02 * left)})
    return basis.series(_regress(basis, elements, points, _HELD_STIFFNESS))
