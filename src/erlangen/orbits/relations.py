"""Integer relations among phases: vectors k for which ``k . phase`` is nearly constant.

The points of a torus orbit have one phase in each turned plane, and the weights are the
integer vectors orthogonal to all the relations.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from .._typing import Array
from ..groups import Torus, lattice
from .neighbors import nearest

MEDIAN_CHI2 = 0.455  # the median of the square of a standard normal variable
CONVINCING = 3.0  # a relation's variance over what the noise explains
_SPREAD_OUT = 2.0  # variance of a phase, in radians squared; a uniform one has 5.4
_ROWS = 256  # enough to tell a relation from none
_SHORT_VECTORS = 1200


def wrap(angles: Array) -> Array:
    """Return the angles in [-pi, pi]."""
    return angles - 2 * np.pi * np.rint(angles / (2 * np.pi))


@dataclass(frozen=True, eq=False)
class Relations:
    """Independent relations, the safest first.

    Attributes
    ----------
    vectors : ndarray of int, shape (r, m)
    constants : ndarray, shape (r,)
    excesses : ndarray, shape (r,)
        The variance of each ``k . phase``, over what the noise of the phases explains.
    """

    vectors: Array
    constants: Array
    excesses: Array

    @classmethod
    def among(cls, vectors: Array, phases: Array, noise: Array) -> "Relations":
        """Test vectors, and keep an independent set of those that hold."""
        sums = vectors @ phases[:_ROWS].T
        constants = np.arctan2(np.sin(sums).sum(axis=1), np.cos(sums).sum(axis=1))
        squares = np.sort(wrap(sums - constants[:, None]) ** 2, axis=1)
        variances = squares[:, squares.shape[1] // 2] / MEDIAN_CHI2
        excesses = variances / (vectors**2 @ noise)
        # Among relations that the noise explains, the short ones are the safest.
        order = np.lexsort([(vectors**2).sum(axis=1), np.maximum(excesses, CONVINCING)])
        chosen: list[int] = []
        rest = vectors.astype(float)
        for index in order[variances[order] < _SPREAD_OUT]:
            if (size := rest[index] @ rest[index]) > 1e-9 and len(chosen) < len(noise) - 1:
                chosen.append(index)
                rest = rest - np.outer(rest @ rest[index], rest[index] / size)
        return cls(vectors[chosen], constants[chosen], excesses[chosen])

    @property
    def convincing(self) -> Array:
        return self.vectors[self.excesses < CONVINCING]


def find_relations(phases: Array, noise: Array, enough: int) -> Relations:
    """Search for relations among phases with given variances, until `enough` are convincing."""
    m = len(noise)
    found = Relations(np.zeros((0, m), dtype=int), np.zeros(0), np.zeros(0))
    for basis in _normal_to_steps(phases) if m > 1 else ():
        found = Relations.among(np.vstack([found.vectors, basis]), phases, noise)
        if len(found.convincing) >= enough:
            return found
    known = -1
    while known < len(found.convincing) < enough:
        known = len(found.convincing)
        coherent = _most_coherent(phases, found.convincing)
        found = Relations.among(np.vstack([found.vectors, coherent]), phases, noise)
    return found


def _normal_to_steps(phases: Array) -> Iterator[Array]:
    """Yield bases of Z^m whose short vectors are nearly normal to the steps between neighbours.

    Lattice reduction finds relations of any length, if the noise is low.
    """
    m = phases.shape[1]
    circles = np.hstack([np.cos(phases), np.sin(phases)])
    near, distances = nearest(circles[: 64 if m < 6 else None], circles, 8)
    steps = wrap(phases[near[:, 1:]] - phases[: len(near), None]).reshape(-1, m)
    steps = steps[distances[:, 1:].ravel().argsort()]
    basis = np.eye(m, dtype=int)
    # The closest pairs never jump between strands; the farther ones rise above the noise.
    for count in (len(steps) // 2, max(len(steps) // 20, m)):
        spreads, axes = np.linalg.eigh(steps[:count].T @ steps[:count])
        spreads = np.maximum(spreads / (spreads[-1] + 1e-300), 0)
        for power in (1.0, 0.5, 1.5):
            basis = lattice.reduce_basis(basis @ (axes * np.maximum(spreads**power, 1e-6))) @ basis
            yield basis


@lru_cache(maxsize=32)
def _short_vectors(dim: int) -> Array:
    return np.array(list(islice(Torus(dim).irreps(), _SHORT_VECTORS)))


def _most_coherent(phases: Array, known: Array) -> Array:
    """Try every vector that is short modulo the known relations; this withstands any noise."""
    m = phases.shape[1]
    inverse = np.linalg.pinv(known)
    basis = lattice.reduce_basis(1.0001 * np.eye(m) - inverse @ known)[len(known) :]
    vectors = _short_vectors(len(basis)) @ basis
    vectors -= np.rint(vectors @ inverse).astype(int) @ known
    sums = (vectors @ phases[:_ROWS].T).astype(np.float32)
    coherence = np.hypot(np.cos(sums).sum(axis=1), np.sin(sums).sum(axis=1))
    return vectors[np.argsort(-coherence)[: 8 * m]]
