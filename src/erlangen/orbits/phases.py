"""Propose tori: find the turned planes, then the integer relations among their phases."""

from collections.abc import Iterator

import numpy as np

from .._typing import Array
from ..groups import Torus, lattice
from .liepca import normal_velocity_form
from .model import Orbit, with_constant
from .normals import VanishingPolynomials
from .relations import CONVINCING, MEDIAN_CHI2, find_relations, wrap
from .view import View

_NO_CIRCLE = 0.15  # relative variance of the radius; a Gaussian plane has 0.29
_ROWS = 512


def turned_planes(points: Array, quadrics: VanishingPolynomials) -> tuple[Array, Array]:
    """Return an affine map to complex coordinates that lie on unit circles, and their scatter.

    The torus keeps one quadric in each plane, so the affine fields that are tangent to all the
    vanishing quadrics include its algebra. The eigenvectors of one of them give the planes.

    Returns
    -------
    maps : ndarray of complex, shape (k + 1, m)
    scatter : ndarray, shape (m,)
        The variance of each radius.
    """
    k = points.shape[1]
    m, design = k // 2, with_constant(points[: max(_ROWS // 2, 20 * k)])
    form = normal_velocity_form(quadrics.normals(len(design), m), design)
    costs, fields = np.linalg.eigh(form)
    costs = np.maximum(costs[:m], 0) + 1e-9 * costs[-1]
    # The kernel has between 1 and m dimensions, and close eigenvalues mix planes: try several.
    mixes = np.random.default_rng(0).standard_normal((12, m)) * (costs[0] / costs)
    mixes[0, 1:] = 0
    fields = np.zeros((len(mixes), k + 1, k + 1)) + np.pad(
        (mixes @ fields[:, :m].T).reshape(-1, k, k + 1), [(0, 0), (0, 1), (0, 0)]
    )
    rates, vectors = np.linalg.eig(fields.mT)
    maps = np.take_along_axis(vectors, np.argsort(-rates.imag)[:, None, :m], axis=2) + 0j
    radii = np.abs(maps.mT @ design.T)
    middle = np.partition(radii, len(design) // 2, axis=2)[:, :, len(design) // 2, None] + 1e-300
    squares = (radii / middle - 1) ** 2
    scatter = np.partition(squares, len(design) // 2, axis=2)[:, :, len(design) // 2] / MEDIAN_CHI2
    scatter[np.sort(rates.imag)[:, : -m - 1 : -1] <= 0] = 1.0  # a real eigenvector is no plane
    best = np.minimum(scatter, 2 * _NO_CIRCLE).sum(axis=1).argmin()
    return maps[best] / middle[best].T, scatter[best] + 1e-12


def propose_tori(view: View, rank: int | None) -> Iterator[Orbit]:
    """Yield orbits of tori near the points of a view: of a given rank, or the smallest first."""
    points = view.white
    maps, scatter = turned_planes(points, view.quadrics)
    round_enough = scatter < _NO_CIRCLE
    maps, scatter = maps[:, round_enough], scatter[round_enough]
    m = len(scatter)
    if m < max(rank or 1, points.shape[1] // 3):
        return
    phases = np.angle(with_constant(points[: 4 * _ROWS]) @ maps)
    relations = find_relations(phases, scatter, m - (rank or 1))
    vectors, constants = relations.vectors, relations.constants
    convincing = int(np.count_nonzero(relations.excesses < CONVINCING**2))
    counts = [m - rank] if rank else list(dict.fromkeys([convincing, len(vectors), convincing - 1]))
    circles = np.exp(1j * phases[:_ROWS]).view(float)
    affine = np.linalg.lstsq(with_constant(circles), points[:_ROWS] * view.spreads)[0].T
    for count in (c for c in counts if 0 <= c <= len(vectors)):
        kept = vectors[:count]
        weights = lattice.integer_kernel(kept) if count else np.eye(m, dtype=int)
        # Start from a typical point, moved onto the relations.
        errors = wrap(phases[:32] @ kept.T - constants[:count])
        first = np.vecdot(errors, errors).argmin()
        start = phases[first] - np.linalg.lstsq(kept, errors[first])[0]
        planes = np.ascontiguousarray(affine[:, :-1]).view(complex) * np.exp(-1j * start)
        torus = Torus(len(weights))
        representation, matrix = torus.arrange(weights, planes.view(float).reshape(-1, m, 2))
        if len(set(representation.irreps)) == len(representation.irreps):
            base = np.tile([1.0, 0.0], len(representation.irreps))
            yield Orbit(representation, base, matrix, affine[:, -1])
