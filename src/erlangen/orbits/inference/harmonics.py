"""Choose the harmonics of an orbit from rough coordinates, and fix those coordinates.

With many harmonics and a free linear map, any smooth change of coordinates fits as well as any
other. So a principle chooses: the group acts by isometries if the data allow it, and otherwise
the points are spread as evenly as possible.
"""

import numpy as np

from ..._typing import Array
from ...groups import Group, Representation, lattice
from ..models.orbit import Orbit, inverse_gram
from .fourier import HomogeneousSpace, smoothest
from .gauss_newton import Placement, refine
from .nearest import EXACT

_ROWS_PER_FUNCTION = 3  # fewer, and the regression follows the noise
_INDEPENDENT = 0.03  # share of a harmonic that must point away from the stronger ones
_CLEARLY_WORSE = 1.25  # ratio of squared residuals


def arc_angles(points: Array, order: Array) -> Array:
    """Return angles, shape (N, 1), in proportion to the length of a closed path through points.

    An orthogonal action moves at constant speed. Where noise dominates the steps, they are all
    alike and the angles are evenly spaced.
    """
    steps = np.linalg.norm(points[order] - points[np.roll(order, 1)], axis=1)
    return 2 * np.pi * (np.cumsum(steps) / (steps.sum() or 1))[np.argsort(order), None]


def even_angles(angles: Array) -> Array:
    """Return evenly spaced angles, shape (N, 1), in the order of some others."""
    return 2 * np.pi / len(angles) * angles.argsort(axis=0, kind="stable").argsort(axis=0)


def expand(group: Group, elements: Array, points: Array, size: int, keep: int) -> Orbit | None:
    """Regress points on up to `size` functions, and keep up to `keep` that rise above the noise.

    Those kept span independent directions, so the group acts linearly.
    """
    count, k = points.shape
    basis = smoothest(HomogeneousSpace.defining(group), size)
    if not basis.terms or count <= len(basis.frequencies):
        return None
    design = basis(elements)
    inverse = inverse_gram(design)
    coefficients = inverse @ (design.T @ points)
    residuals = points - design @ coefficients
    noise = residuals.T @ residuals / (count - design.shape[1])
    noise += EXACT**2 * points.var(axis=0).sum() * np.eye(k)

    parts = []
    for term, ((_, vectors), own) in enumerate(zip(basis.terms, basis.blocks, strict=True)):
        copies, dim = vectors.shape
        # The singular vectors across copies give the fewest copies that the data need.
        mixes, sizes, images = np.linalg.svd(coefficients[own].reshape(copies, -1), False)
        chance = dim * np.trace(noise) * np.diag(inverse)[own].mean()
        for mix, size_, image in zip(mixes.T, sizes, images.reshape(-1, dim, k), strict=False):
            # It must lower the held-out error, and exceed the noise along its own directions.
            if size_**2 > 2 * chance and size_**2 / dim > np.sum(image @ noise * image):
                parts.append((size_**2, term, mix @ vectors, image))

    kept, axes = [], np.zeros((0, k))
    for _, term, vector, image in sorted(parts, key=lambda part: -part[0]):
        _, sizes, new = np.linalg.svd(image - image @ axes.T @ axes, full_matrices=False)
        if len(axes) + len(image) <= min(keep, k) and sizes[-1] > _INDEPENDENT / len(image) ** 0.5:
            kept.append((term, vector))
            axes = np.vstack([axes, new])
    if not kept:
        return None
    kept.sort(key=lambda part: part[0])
    representation = Representation(group, tuple(basis.terms[term][0] for term, _ in kept))
    return Orbit.regress(representation, np.concatenate([v for _, v in kept]), elements, points)


def spread_evenly(group: Group, elements: Array, size: int) -> Array:
    """Move elements down the gradient of their density, until its smooth part is uniform.

    This is Moser's flow; on the circle it is a smoothed rank transform.
    """
    functions = smoothest(HomogeneousSpace.defining(group), size).functions
    generators = functions.representation.generators
    # The density is 1 + sum mean(y) . y, and the Casimir is minus the Laplacian.
    factors = 1 / -np.diag((generators @ generators).sum(axis=0))
    for _ in range(24):
        standard = functions.points(elements)
        potential = factors * standard.mean(axis=0)
        elements = group.step(elements, -standard @ (potential @ generators).T / 3)
    return elements


def faithful(orbit: Orbit, elements: Array) -> Array:
    """Return angles in which the weights of a torus are primitive and small."""
    weights = orbit.representation.weights
    if weights is None or np.linalg.matrix_rank(weights) < len(weights):
        return elements
    basis = lattice.primitive(weights)
    sizes = np.diag(orbit.isometric.matrix)[::2]
    basis = lattice.reduce_basis(basis * sizes) @ basis
    return orbit.group.exp(elements @ np.rint(weights @ np.linalg.pinv(basis)))


def settle(
    group: Group, elements: Array, rows: Array, points: Array, slack: float
) -> tuple[Orbit, str] | None:
    """Fit an orbit from rough coordinates of some rows; also name the rule that fixes them.

    No row within `slack` radii is an outlier.
    """
    size, some, few = (count * group.dim for count in (64, 24, 8))
    size = min(size, len(points) // _ROWS_PER_FUNCTION)

    def placed(elements: Array, kept: Array | slice, keep: int) -> Placement | None:
        orbit = expand(group, elements[kept], points[kept], size, keep)
        if orbit is None or orbit.dim < group.dim:
            return None
        return Placement.near(orbit, points, elements, slack)

    def again(placement: Placement, keep: int) -> Placement:
        return placed(placement.elements, placement.inliers, keep) or placement

    known = min(size, len(rows) // _ROWS_PER_FUNCTION)
    rough = expand(group, elements, points[rows], known, some)
    elements = faithful(rough, elements) if rough else elements
    if not (orbit := expand(group, elements, points[rows], known, some)) or orbit.dim < group.dim:
        return None
    everywhere = Placement.nearest(orbit, points).elements
    everywhere[rows] = elements
    if group.dim == 1:
        everywhere = arc_angles(points, np.argsort(everywhere[:, 0]))
    if not (first := placed(everywhere, slice(None), some)):
        return None
    if first.orbit.representation.dim >= points.shape[1] - 1:
        return refine(first).orbit, "free"  # every column is spent, so the harmonics do end

    rigid = first
    for _ in range(2):  # better coordinates choose better harmonics
        rigid = refine(again(rigid, some), orthogonal=True, max_steps=6)
    m = rigid.orbit.representation.dim
    chance = 1 + m * m / 2 / ((len(points) - m) * points.shape[1])
    if rigid.variance <= _CLEARLY_WORSE * chance * refine(rigid, max_steps=2).variance:
        rigid = refine(again(rigid, size), orthogonal=True, max_steps=4)
        return again(rigid, size).orbit, "orthogonal"
    if m <= few:  # too few to absorb a change of coordinates
        return refine(again(rigid, few)).orbit, "free"

    def evened(placement: Placement, keep: int) -> Placement:
        spread = spread_evenly(group, placement.elements, min(some, len(points) // 3))
        return placed(spread, placement.inliers, keep) or placement

    for _ in range(2):
        first = evened(first, some)
    return evened(first, size).orbit, "even"
