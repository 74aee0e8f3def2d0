"""The plainest orbit of a group through a cloud, for when the data show none."""

import numpy as np

from ..._errors import InputError
from ..._typing import Array
from ...groups import SO2, SO3, CompactGroup, Group
from ..inference.fourier import CIRCLE, SPHERE, FourierBasis, HomogeneousSpace
from ..inference.gauss_newton import Placement, refine
from ..inference.harmonics import arc_angles
from ..models.orbit import Orbit
from ..verdict.finding import Finding
from .neighborhoods import shortest_tour

FEW_ROWS = 40


def assumed_orbit(points: Array, group: Group) -> Finding:
    """Lay the group's smallest orbit in the leading principal components of some points."""
    count, k = points.shape
    if group == SO2 and count <= FEW_ROWS and k >= 2:
        return _through_few(points)
    space = SPHERE if group == SO3 else HomogeneousSpace.defining(group)
    representation, base = space.representation, space.base
    if isinstance(group, CompactGroup):
        representation = group.defining
        base = np.random.default_rng(0).standard_normal(representation.dim)
    if (m := representation.dim) > k:
        raise InputError(
            f"An orbit of {group} needs {m} dimensions, but the points span only {k}. Assume a "
            "smaller group, or add columns."
        )
    spreads = np.sqrt(representation.part_means(base**2))
    matrix = np.eye(k, m) * points[:, :m].std(axis=0) / spreads
    orbit = Orbit(representation, base, matrix, np.zeros(k))
    return Finding(Placement.nearest(orbit, points), proposal="principal components")


def _through_few(points: Array) -> Finding:
    """Take an ellipse if the points lie on one, and otherwise follow a short tour of them."""
    angles = arc_angles(points, shortest_tour(points))
    ellipse = Orbit.regress(CIRCLE.representation, CIRCLE.base, angles, points)
    placement = refine(Placement.nearest(ellipse, points, slack=np.inf), max_steps=5)
    radius = placement.orbit.radius
    if placement.squared_distances.mean() < (0.4 * radius) ** 2 and radius < 1.3 * ellipse.radius:
        return Finding(placement, proposal="tour")
    basis = FourierBasis.of(CIRCLE, (len(points) - 1) // 3 * 2)
    orbit = basis.series(np.linalg.lstsq(basis(angles), points)[0])
    rule = "even" if orbit.is_linear else "smooth"
    return Finding(Placement.nearest(orbit, points, slack=np.inf), rule, "tour")
