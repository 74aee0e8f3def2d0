"""Propose tori: find the turned planes, then the integer relations among their phases."""

from collections.abc import Iterator

import numpy as np

from .._typing import Array
from ..groups import Torus, lattice
from .liepca import normal_velocity_form
from .model import Orbit, with_constant
from .neighbors import median, nearest
from .normals import VanishingPolynomials

_MEDIAN_CHI2 = 0.455  # the median of the square of a standard normal variable
_NO_CIRCLE = 0.15  # relative variance of the radius; a Gaussian plane has 0.29
_SPREAD_OUT = 2.0  # variance of a phase, in radians squared; a uniform one has 5.4
_ROWS = 512  # enough to tell a relation from none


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
    scatter = np.partition(squares, len(design) // 2, axis=2)[:, :, len(design) // 2] / _MEDIAN_CHI2
    best = scatter.sum(axis=1).argmin()
    return maps[best] / middle[best].T, scatter[best] + 1e-12


def _wrap(angles: Array) -> Array:
    return angles - 2 * np.pi * np.rint(angles / (2 * np.pi))


def _candidate_relations(phases: Array, circles: Array) -> Iterator[Array]:
    """Yield bases of Z^m whose short vectors are nearly normal to the steps between neighbours."""
    m = phases.shape[1]
    anchors = max(_ROWS // 4, 100_000 // len(phases)) if m < 6 else len(phases)
    near, distances = nearest(circles[:anchors], circles, 16)
    steps = _wrap(phases[near[:, 1:]] - phases[: len(near), None]).reshape(-1, m)
    steps = steps[distances[:, 1:].ravel().argsort()]
    basis = np.eye(m, dtype=int)
    # The closest pairs never jump between strands; the farther ones rise above the noise.
    for count in (len(steps) // 3, len(steps) // 30, len(steps)):
        spreads, axes = np.linalg.eigh(steps[: max(count, m)].T @ steps[: max(count, m)])
        spreads = np.maximum(spreads / (spreads[-1] + 1e-300), 0)
        for power in (0.5, 1, 2):
            stretch = axes * np.maximum(spreads**power, 1e-6)
            basis = lattice.reduce_basis(basis @ stretch) @ basis
            yield basis


def relations(phases: Array, scatter: Array, enough: int) -> tuple[Array, Array, Array]:
    """Find independent integer vectors k for which ``k . phase`` is nearly constant.

    Returns them, the constants, and the ratio of the variance of each to what the noise
    explains, in increasing order of that ratio. Stops early with `enough` convincing ones.
    """
    m = phases.shape[1]
    tested: dict[tuple[int, ...], tuple[float, float] | None] = {}
    found = np.zeros((0, m), dtype=int), np.zeros(0), np.zeros(0)
    circles = np.hstack([np.cos(phases), np.sin(phases)])
    for basis in _candidate_relations(phases, circles) if m > 1 else ():
        for vector in basis:
            key = max(tuple(vector.tolist()), tuple((-vector).tolist()))
            if key not in tested:
                sums = phases[:_ROWS] @ key
                constant = np.arctan2(np.sin(sums).sum(), np.cos(sums).sum())
                variance = median(_wrap(sums - constant) ** 2) / _MEDIAN_CHI2
                excess = variance / (vector**2 @ scatter)
                tested[key] = (excess, constant) if variance < _SPREAD_OUT else None
        chosen: list[tuple[int, ...]] = []
        held = {key: result for key, result in tested.items() if result}
        # Among relations that the noise explains, the short ones are the safest.
        for key in sorted(held, key=lambda k: (max(held[k][0], 3.0), np.dot(k, k))):
            if len(chosen) < m - 1 and np.linalg.matrix_rank([*chosen, key]) > len(chosen):
                chosen.append(key)
        if chosen:
            excesses, constants = np.array([held[key] for key in chosen]).T
            found = np.array(chosen), constants, excesses
        if np.count_nonzero(found[2] < 3.0) >= enough:
            break
    return found


def propose_tori(
    points: Array, quadrics: VanishingPolynomials, rank: int | None
) -> Iterator[Orbit]:
    """Yield orbits of tori near whitened points: of a given rank, or the smallest first."""
    maps, scatter = turned_planes(points, quadrics)
    round_enough = scatter < _NO_CIRCLE
    maps, scatter = maps[:, round_enough], scatter[round_enough]
    m = len(scatter)
    if m < (rank or 1):
        return
    phases = np.angle(with_constant(points[: 4 * _ROWS]) @ maps)
    vectors, constants, excesses = relations(phases, scatter, m - (rank or 1))
    convincing = int(np.count_nonzero(excesses < 10.0))
    counts = [m - rank] if rank else list(dict.fromkeys([convincing, len(vectors), convincing - 1]))
    circles = np.exp(1j * phases[:_ROWS]).view(float)
    affine = np.linalg.lstsq(with_constant(circles), points[:_ROWS])[0].T
    for count in (c for c in counts if 0 <= c <= len(vectors)):
        kept = vectors[:count]
        weights = lattice.integer_kernel(kept) if count else np.eye(m, dtype=int)
        # Start from a typical point, moved onto the relations.
        errors = _wrap(phases[:32] @ kept.T - constants[:count])
        first = np.vecdot(errors, errors).argmin()
        start = phases[first] - np.linalg.lstsq(kept, errors[first])[0]
        planes = np.ascontiguousarray(affine[:, :-1]).view(complex) * np.exp(-1j * start)
        torus = Torus(len(weights))
        representation, matrix = torus.arrange(weights, planes.view(float).reshape(-1, m, 2))
        if len(set(representation.irreps)) == len(representation.irreps):
            base = np.tile([1.0, 0.0], len(representation.irreps))
            yield Orbit(representation, base, matrix, affine[:, -1])
