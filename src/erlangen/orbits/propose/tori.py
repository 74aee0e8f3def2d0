"""Propose tori: find the turned planes, then the integer relations among their phases."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ..._typing import Array
from ...groups import SO2, Torus, lattice, phasors
from ...groups.torus import arrange
from ..inference.fourier import HomogeneousSpace
from ..inference.gauss_newton import Placement, refine
from ..models.orbit import Orbit, with_constant
from .liepca import normal_velocity_form
from .normals import VanishingPolynomials
from .relations import CONVINCING, MEDIAN_CHI2, find_relations
from .views import View

_NO_CIRCLE = 0.13  # relative variance of a radius, noise apart; a Gaussian plane has 0.29
_ROWS = 512
_DENSE = 64  # below this size, all of a spectrum costs less than a part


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
    # The least defect is the variance of the noise, and more noise needs more rows.
    rows = max(round(_ROWS * (0.5 + 10 * min(quadrics.defects[0], 0.2))), 20 * k)
    m = k // 2
    normals = quadrics.normals(rows, m)
    design = with_constant(points[: len(normals)])
    form = normal_velocity_form(normals, design)
    costs, fields = _least_modes(form, m)
    # The kernel has between 1 and m dimensions, and close eigenvalues mix planes: try several.
    mixes = _normal_draws(12, m) * (costs[0] / costs)
    mixes[0, 1:] = 0
    mixed = np.zeros((len(mixes), k + 1, k + 1))
    mixed[:, :k] = (mixes @ fields.T).reshape(-1, k, k + 1)
    rates, vectors = np.linalg.eig(mixed.mT)
    fastest = np.arange(len(mixes))[:, None], (-rates.imag).argsort()[:, :m]
    maps = vectors.mT[fastest]
    radii = np.sqrt((maps.real @ design.T) ** 2 + (maps.imag @ design.T) ** 2)
    middle = np.partition(radii, len(design) // 2, axis=2)[:, :, len(design) // 2, None] + 1e-300
    squares = (radii / middle - 1) ** 2
    scatter = np.partition(squares, len(design) // 2, axis=2)[:, :, len(design) // 2] / MEDIAN_CHI2
    scatter[rates.imag[fastest] <= 0] = 1.0  # a real eigenvector is no plane
    best = np.minimum(scatter, 2 * _NO_CIRCLE).sum(axis=1).argmin()
    return (maps[best] / middle[best]).T + 0j, scatter[best] + 1e-12


def _least_modes(form: Array, count: int) -> tuple[Array, Array]:
    """Return the least eigenvalues of a positive form, kept above zero, and their vectors."""
    floor = 1e-9 * form.diagonal().max()
    if len(form) < _DENSE:
        costs, modes = np.linalg.eigh(form)
    else:  # inverse iteration, which finds best the modes that are far below the rest
        inverse = np.linalg.inv(form + floor * np.eye(len(form)))
        block = _normal_draws(len(form), 3 * count)
        for _ in range(3):
            block = np.linalg.qr(inverse @ (inverse @ block))[0]
        costs, modes = np.linalg.eigh(block.T @ form @ block)
        modes = block @ modes
    return np.maximum(costs[:count], 0) + floor, modes[:, :count]


@lru_cache(maxsize=64)
def _normal_draws(*shape: int) -> Array:
    return np.random.default_rng(0).standard_normal(shape)


def propose_tori(view: View, rank: int | None) -> Iterator[Orbit]:
    """Yield orbits of tori near the points of a view: of a given rank, or the smallest first."""
    maps, scatter = turned_planes(view.white, view.quadrics)
    k, points = len(view.spreads), view.points.take(view.core[:_ROWS], axis=0)
    limit = _NO_CIRCLE + min(view.quadrics.defects[0], 0.2) / 2
    n_round = np.count_nonzero(scatter < limit)
    if n_round < max(rank or 1, k // 3):
        return
    phases = np.angle(with_constant(view.white[: 4 * _ROWS]) @ maps)
    yield from _subtori(points, phases[:, scatter < limit], scatter[scatter < limit], rank)

    # Noise mixes the planes. Fitting the product of all their circles parts them again.
    if len(scatter) > 1 and n_round >= len(scatter) - 1:
        phases = phases[:_ROWS]
        product = refine(Placement.near(_circles(points, phases), points, phases), max_steps=8)
        yield from tori_within(product.orbit, points, rank, limit)


def tori_within(
    orbit: Orbit, points: Array, rank: int | None = None, limit: float = _NO_CIRCLE
) -> Iterator[Orbit]:
    """Yield tori that turn the planes of a fitted one, if each radius scatters within `limit`."""
    points = points[:_ROWS]
    standard = np.linalg.lstsq(orbit.matrix, (points - orbit.center).T)[0]
    planes, radii = np.ascontiguousarray(standard.T).view(complex), np.abs(orbit.base.view(complex))
    scatter = np.median((np.abs(planes) / (radii + 1e-12) - 1) ** 2, axis=0) / MEDIAN_CHI2 + 1e-12
    if scatter.max() < limit:
        yield from _subtori(points, np.angle(planes), scatter, rank)


def _circles(points: Array, phases: Array) -> Orbit:
    """Return the product of circles that best fits points with known phases."""
    space = HomogeneousSpace.defining(Torus(phases.shape[1]))
    return Orbit.regress(space.representation, space.base, phases, points)


def _subtori(points: Array, phases: Array, scatter: Array, rank: int | None) -> Iterator[Orbit]:
    """Yield the orbits, within the product of circles, that relations among the phases cut out."""
    m = len(scatter)
    relations = find_relations(phases, scatter, m - (rank or 1))
    found = len(relations.vectors)
    convincing = int(np.count_nonzero(relations.excesses < CONVINCING**2))
    counts = [m - rank] if rank else dict.fromkeys([convincing, found, convincing - 1])
    product = _circles(points, phases[:_ROWS])
    for count in (count for count in counts if 0 <= count <= found):
        kept = relations.vectors[:count]
        weights = lattice.integer_kernel(kept) if count else np.eye(m, dtype=int)
        # Start from a typical point, moved onto the relations.
        errors = SO2.log(phases[:32] @ kept.T - relations.constants[:count])
        first = np.vecdot(errors, errors).argmin()
        start = phases[first] - np.linalg.solve(kept @ kept.T, errors[first]) @ kept
        planes = phasors.turn(product.matrix, np.exp(-1j * start)).reshape(-1, m, 2)
        representation, matrix = arrange(weights, planes)
        if len(set(representation.irreps)) == len(representation.irreps):
            yield Orbit(representation, product.base[: representation.dim], matrix, product.center)
