"""What the orbit of a vector depends on: its stabiliser, its moduli and its full symmetry."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from .._typing import Array
from .base import Group, Irrep, Representation
from .linalg import ROUNDING, complement, exact_intertwiners

# A vector that moves this much more slowly in one direction may be at rest but for noise.
_SLOW = 3.0


def orbit_dimension(representation: Representation, vector: Array) -> int:
    """Return the dimension of the orbit of a vector."""
    if representation.group.dim == 1:
        return int((representation.generators @ vector).any())
    speeds = np.linalg.svd(representation.generators @ vector, compute_uv=False)
    return int(np.count_nonzero(speeds > ROUNDING * speeds[0]))


def _slowest(representation: Representation, vector: Array, dim: int) -> Array:
    """Return the generators that move a vector least, all but `dim` of them."""
    directions = np.linalg.svd(representation.generators @ vector)[0]
    return np.tensordot(directions[:, dim:].T, representation.generators, 1)


def degenerations(representation: Representation, vector: Array) -> Iterator[Array]:
    """Yield nearby vectors whose orbits have a lower dimension, lowest first."""
    if representation.group.dim == 1:
        return
    speeds = np.linalg.svd(representation.generators @ vector, compute_uv=False)
    speeds = speeds[speeds > ROUNDING * speeds[0]]
    for dim in (np.flatnonzero(speeds[:-1] > _SLOW * speeds[1:]) + 1).tolist():
        nearby = vector
        for _ in range(100):
            still = _slowest(representation, nearby, dim)
            values, axes = np.linalg.eigh(-(still @ still).sum(axis=0))
            axes = axes[:, values < values[-1] / (2 * representation.dim)]
            previous, nearby = nearby, axes @ (axes.T @ nearby)
            if np.linalg.norm(nearby - previous) < 1e-15 * np.linalg.norm(vector):
                break
        if spans(representation, nearby) and orbit_dimension(representation, nearby) == dim:
            yield nearby


@lru_cache(maxsize=256)
def part_maps(group: Group, target: Irrep, source: Irrep) -> Array:
    """Return a basis of the equivariant maps between two irreducible representations."""
    return exact_intertwiners(group.irrep_generators(target), group.irrep_generators(source))


def _linear_images(representation: Representation, vector: Array) -> Array:
    """Return rows that span the images of a vector under the maps that commute with the group."""
    parts = list(zip(representation.irreps, representation.blocks, strict=True))
    rows = []
    for target, into in parts:
        for source, out_of in parts:
            if into.stop - into.start == out_of.stop - out_of.start:
                maps = part_maps(representation.group, target, source)
                images = np.zeros((len(maps), len(vector)))
                images[:, into] = maps @ vector[out_of]
                rows.append(images)
    return np.concatenate(rows)


def spans(representation: Representation, vector: Array) -> bool:
    """Whether the orbit of a vector spans all the turned coordinates."""
    if representation.group.abelian:
        return len(set(representation.irreps)) == len(representation.irreps)
    images = _linear_images(representation, vector)
    return bool(np.linalg.matrix_rank(images, rtol=1e-3) == len(images))


def moduli(representation: Representation, vector: Array, dim: int) -> Array:
    """Return the directions in which a vector's orbit changes shape but keeps its dimension `dim`.

    Moves along the orbit, and moves that a linear map undoes, are left out.
    """
    if representation.group.abelian:
        return np.zeros((0, len(vector)))
    still = _slowest(representation, vector, dim) if dim < representation.group.dim else ()
    rows = [representation.generators @ vector, _linear_images(representation, vector), *still]
    return complement(np.concatenate(rows).T).T


def commuting_symmetries(representation: Representation, vector: Array, tolerance: float) -> int:
    """Count the independent motions of an orbit along itself that commute with the group."""
    velocities = complement(complement((representation.generators @ vector).T))
    outside = complement(_linear_images(representation, vector).T)
    sines = np.linalg.svd(outside.T @ velocities, compute_uv=False)
    return velocities.shape[1] - int(np.count_nonzero(sines > tolerance))
