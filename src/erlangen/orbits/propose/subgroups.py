"""Propose non-abelian groups: choose, within an estimated symmetry, a part that is transitive."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..._typing import Array
from ...groups import SO3, SU2, CompactGroup, Group, Representation, Symmetry, Torus, structure
from ...groups.compact import generated_by, sums_of
from ...groups.names import MAX_GROUP_DIM
from ...groups.stabilizer import spans
from ..models.orbit import Orbit
from .algebras import Algebra

_AT_REST = 0.12  # of the top speed: slower motion of a data point is noise about a stabiliser
_MAX_SEARCHED = 12  # dimensions of an algebra that may hold a transitive su(2), noise included
_MAX_CLOSING = 2_000_000  # entries of all the brackets


def orbit_in(algebra: Algebra, representation: Representation, frame: Array) -> Orbit | None:
    """Return the orbit of a typical point, or None if it cannot span the turned coordinates."""
    turned = representation.turned
    axes = frame[:, : turned.dim]
    base = typical(turned, algebra.points[:32] @ axes)
    if not spans(turned, base):
        return None
    return Orbit(turned, base, algebra.matrix @ axes, algebra.center)


def typical(representation: Representation, vectors: Array) -> Array:
    """Return the vector whose speeds under the group are nearest to the median."""
    speeds = _speeds(representation.generators, vectors)
    errors = speeds - np.sort(speeds, axis=0)[len(speeds) // 2]
    return vectors[np.vecdot(errors, errors).argmin()]


def _speeds(generators: Array, vectors: Array) -> Array:
    return np.linalg.svd((vectors @ generators.mT).swapaxes(0, 1), compute_uv=False)


def smallest_form(representation: Representation) -> Representation:
    """Call a representation of SU(2) one of SO(3) if -1 acts trivially."""
    if representation.group == SU2 and all(dim % 2 for dim in representation.dims):
        return Representation(SO3, representation.irreps, representation.fixed)
    return representation


def propose_spins(algebra: Algebra, group: Group | None) -> Iterator[Orbit]:
    """Yield orbits of the likeliest copies of su(2) in an algebra."""
    if len(algebra.basis) <= _MAX_SEARCHED:
        for representation, frame in islice((group or SU2).read_off(algebra.basis), 4):
            named = representation if group else smallest_form(representation)
            if orbit := orbit_in(algebra, named, frame):
                yield orbit


def ideals_of(algebra: Algebra) -> list[structure.Ideal]:
    """Return the ideals of the nearest exact algebra, or none if there is no such algebra."""
    dim, k, _ = algebra.basis.shape
    affordable = dim <= MAX_GROUP_DIM and (dim * k) ** 2 <= _MAX_CLOSING
    exact = structure.close(algebra.basis) if affordable else None
    return [] if exact is None else structure.split(exact)


def as_familiar(ideals: tuple[structure.Ideal, ...]) -> tuple[Representation, Array]:
    """Return the representation that ideals generate, as one of a torus or SU(2) if it is."""
    factors = structure.symmetry_of(ideals).factors
    if factors != ("A1",) and set(factors) != {"U1"}:
        return generated_by(ideals)
    group = SU2 if factors == ("A1",) else Torus(len(factors))
    representation, frame = next(group.read_off(np.concatenate([i.generators for i in ideals])))
    return smallest_form(representation), frame


def propose_transitive(algebra: Algebra, group: Group | None) -> Iterator[tuple[Orbit, Symmetry]]:
    """Yield the orbit of the smallest sum of ideals that moves the points as freely as all do."""
    ideals = ideals_of(algebra)
    if not ideals:
        return

    def freedom(chosen: tuple[structure.Ideal, ...]) -> int:
        generators = np.concatenate([ideal.generators for ideal in chosen])
        generators = generators / np.linalg.norm(generators, axis=(1, 2), keepdims=True)
        speeds = np.median(_speeds(generators, algebra.points[:32]), axis=0)
        return int(np.count_nonzero(speeds > _AT_REST * speeds[0]))

    k = algebra.points.shape[1]
    on_sphere = len(algebra.basis) == k * (k - 1) // 2
    # SU(n), U(n) and Sp(n) are transitive on spheres, in any frame, without being ideals.
    if isinstance(group, CompactGroup) and on_sphere and group.defining.dim == k:
        base = typical(group.defining, algebra.points[:32])
        orbit = Orbit(group.defining, base, algebra.matrix, algebra.center)
        yield orbit, structure.symmetry_of(ideals)

    most = freedom(tuple(ideals))
    for chosen in sums_of(ideals):
        wanted = group is None or structure.symmetry_of(chosen).factors == group.factors
        if wanted and freedom(chosen) == most:
            if found := orbit_in(algebra, *as_familiar(chosen)):
                yield found, structure.symmetry_of(ideals)
            return
